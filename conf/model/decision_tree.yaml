# @package _global_
# A decision tree.
defaults:
  - override /features: selected_tfidf

model:
  _target_: wenbench.models.classical.ClassicalModel
  estimator:
    _target_: sklearn.tree.DecisionTreeClassifier
  features: ${features}
  search: ${search}

  criterion: gini
  max_depth: null
  min_samples_leaf: 1
  min_samples_split: 5
  class_weight: null
  grid:
    min_samples_split: [5, 40]
