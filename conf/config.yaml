defaults:
  - _self_
  - data: sample
  - features: tfidf
  - model: svm
  - experiment: null
  # A named choice of model and data keys together, for a study to sweep over.
  - setting: null
  # Hydra would write a log and a config into a folder before anybody had checked that it is free,
  # so wenbench writes both itself.
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
device: auto
# What a sweep ranks by, and the validation score that a job returns: accuracy or macro_f1.
rank_by: accuracy
# The loss of score, in points, that you would accept for a cheaper model.
margin: 1.0
# A sweep also writes its tables for Word and Excel with tables=[docx,xlsx].
tables: []
# The language of the verdict, the report and its tables: en or zh.
lang: en

split:
  seed: 0
  valid: 0.1
  test: null  # 0.1. Stating it keeps a sweep to one split
  folds: auto  # 10 for a sweep on a small corpus, else null, which is one split
  train_size: null  # draw so many rows to train and validate on; sweep it for a learning curve
  group: null  # a column, such as a customer's number: rows that share its value stay on one side
  time: null  # a column of dates: the newest rows are the test set
  near_copies: true  # keep near-copies, and equal rows of a table, on one side

# How a classical model's setting is chosen when it is given as a list, as in model.C=[0.1,1,10].
search:
  _target_: wenbench.models.search.Search
  grid: false  # search the model's own grid
  folds: null  # cross-validate inside the training data; null asks the validation set
  metric: ${rank_by}

# With two classes, also write ranking.csv and weights.csv.
review: false

tokenizer:
  _target_: wenbench.features.tokenizer.Tokenizer
  segmenter: rjieba
  user_dict: null
  stop_words: null
  pos: null
  drop: []

hydra:
  output_subdir: null
  # Left empty, each is named after the time, the model and the data.
  run:
    dir: ""
  sweep:
    dir: ""
    subdir: ""
