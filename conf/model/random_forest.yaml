# @package _global_
# A random forest.
defaults:
  - override /features: selected_tfidf

model:
  _target_: wenbench.models.classical.ClassicalModel
  estimator:
    _target_: sklearn.ensemble.RandomForestClassifier
  features: ${features}
  search: ${search}

  n_estimators: 100
  max_depth: null
  max_features: sqrt
  min_samples_split: 5
  class_weight: null
  n_jobs: -1
  grid:
    min_samples_split: [5, 20]
