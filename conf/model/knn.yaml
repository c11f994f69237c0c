# @package _global_
# Nearest neighbours.
defaults:
  - override /features: relevant_tfidf

model:
  _target_: wenbench.models.classical.ClassicalModel
  estimator:
    _target_: wenbench.models.estimators.neighbours.Neighbours
  features: ${features}
  search: ${search}

  n_neighbors: auto  # the training rows to the power 0.3: 9 of 1,500, 30 of 87,000
  weights: distance
  metric: auto  # cosine on terms and euclidean on columns; or manhattan
  grid:
    n_neighbors: [9, 3, 27]
