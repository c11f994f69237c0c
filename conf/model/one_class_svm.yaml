# @package _global_
# A one-class SVM.
defaults:
  - override /features: tfidf

model:
  _target_: wenbench.models.one_class.OneClassModel
  estimator:
    _target_: wenbench.models.estimators.one_class_svm.OneClassDetectors
  features: ${features}
  search: ${search}

  target: ${data.positive}  # the class to learn; null fits a detector for each class
  nu: 0.1  # the share of its own class that a detector turns away
  kernel: rbf
  gamma: scale
  approximate: null  # learn from only so many rows of a class
