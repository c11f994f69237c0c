# @package _global_
# The members' scores, added with weights that are fitted on validation data.
defaults:
  # Only for members that have an encoder, such as svm_bert.
  - override /features: embeddings

model:
  _target_: wenbench.models.ensemble.Ensemble
  members: [svm, weighted_nb, cnn_bigrams, cnn_words, cnn_lstm]
