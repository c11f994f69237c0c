# @package _global_
# A committee's ranking of a table's rows by a weighted sum of its columns.
defaults:
  - override /features: null

model:
  _target_: wenbench.models.baselines.WeightedSum
  weights: null  # such as {novelty:3,budget:1}; null counts all numeric columns equally
