# @package _global_
# Logistic regression.
defaults:
  - override /features: relevant_tfidf

model:
  _target_: wenbench.models.classical.ClassicalModel
  estimator:
    _target_: wenbench.models.estimators.logistic.Logistic
  features: ${features}
  search: ${search}

  C: 10.0
  class_weight: null
  solver: auto  # lbfgs, or saga for a large problem
  max_iter: 1000
  grid:
    C: [10.0, 1.0, 100.0]
