# @package _global_
# Logistic regression.
defaults:
  - override /features: relevant_tfidf

model:
  _target_: wenbench.models.classical.ClassicalModel
  estimator:
    _target_: sklearn.linear_model.LogisticRegression
  features: ${features}
  search: ${search}

  C: 10.0
  class_weight: null
  max_iter: 1000
  tol: 0.0001
  grid:
    C: [10.0, 1.0, 100.0]
