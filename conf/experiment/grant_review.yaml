# @package _global_
# Fund or not, from experts' grades: a linear SVM beside the committee's weighted sum.
defaults:
  - override /data: grants

# Of 131 proposals, 81 are left for training.
split:
  valid: 0.08
  test: 0.305

search:
  grid: true
  folds: 5

review: true

hydra:
  sweeper:
    params:
      model: svm,weighted_sum
