# @package _global_
# A linear SVM.
defaults:
  - override /features: relevant_tfidf

model:
  _target_: wenbench.models.classical.ClassicalModel
  estimator:
    _target_: wenbench.models.estimators.linear_svm.LinearSVM
  features: ${features}
  search: ${search}

  C: 1.0
  class_weight: balanced  # or null
  multiclass: ovr  # or ovo
  solver: auto  # or liblinear, or sgd
  epochs: 6  # passes of the stochastic solvers
  grid:
    C: [1.0, 0.3, 3.0, 0.1, 10.0]
