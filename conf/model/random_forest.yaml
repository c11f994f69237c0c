# @package _global_
# A random forest.
defaults:
  - override /features: selected_tfidf

model:
  _target_: wenbench.models.classical.ClassicalModel
  estimator:
    _target_: wenbench.models.estimators.forest.Forest
  features: ${features}
  search: ${search}

  n_estimators: 100
  max_depth: null
  max_features: auto  # log2 for short texts, else sqrt
  min_samples_split: 5
  class_weight: null
  n_jobs: -1
  grid:
    min_samples_split: [5, 20]
