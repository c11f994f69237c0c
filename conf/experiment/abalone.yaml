# @package _global_
# Male against infant abalone: what imbalance does to an SVM, and two remedies.
defaults:
  - override /data: abalone

data:
  classes: [M, I]
  positive: M

rank_by: macro_f1

split:
  folds: 20

search:
  grid: true
  folds: 3
  metric: macro_f1

hydra:
  sweeper:
    params:
      setting: balanced,skewed,skewed_weighted,one_class
      data.draw: range(10)
