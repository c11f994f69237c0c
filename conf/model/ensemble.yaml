# @package _global_
# The members' scores, added with weights that are fitted on validation data.
defaults:
  - override /features: null

model:
  _target_: wenbench.models.ensemble.Ensemble
  members: [svm, knn, cnn_lstm, cnn_nlstm]
