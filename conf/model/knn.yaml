# @package _global_
# Nearest neighbours: by cosine on text, and by distance on a table.
defaults:
  - override /features: relevant_tfidf

model:
  _target_: wenbench.models.classical.ClassicalModel
  estimator:
    _target_: sklearn.neighbors.KNeighborsClassifier
  features: ${features}
  search: ${search}

  n_neighbors: 9
  weights: distance
  metric: cosine
  n_jobs: -1
  on_tables:
    metric: euclidean
  grid:
    n_neighbors: [9, 3, 27]
