# @package _global_
# English patent abstracts: three kinds of features, a polynomial SVM and 3 nearest neighbours.
defaults:
  - override /data: patents

tokenizer:
  segmenter: spacy
  stop_words: default
  drop: [digits, punctuation]

split:
  folds: 5

hydra:
  sweeper:
    params:
      model: svm_poly,knn,majority
      features: frequent_counts,frequent_tfidf,word2vec
      model.n_neighbors: 3
      model.weights: uniform
