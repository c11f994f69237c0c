# @package _global_
# TIF-NG features against plain TF-IDF, for six classifiers and runs of up to 7 characters.
defaults:
  - override /data: assessments

rank_by: macro_f1

split:
  valid: 0.2
  test: 0.1

tokenizer:
  stop_words: default
  # Content words, and the adverbs and conjunctions among which are 不, 未 and 但.
  pos: [n, v, a, b, d, c, i, j, l, m, eng]

search:
  grid: true
  folds: 3
  metric: macro_f1

hydra:
  sweeper:
    params:
      model: svm,knn,nb,logreg,random_forest,decision_tree
      features: word_tfidf,tif_ng
      ngram: range(1,8)
