defaults:
  - _self_
  - data: sample
  - features: tfidf
  - model: svm
  - experiment: null

seed: 0
device: auto

split:
  seed: 0
  valid: 0.1
  test: 0.1
  folds: null

tokenizer:
  _target_: wenbench.features.tokenizer.Tokenizer
  segmenter: rjieba
  user_dict: null
  stop_words: null
  pos: null
  drop: []
