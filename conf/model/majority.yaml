# @package _global_
# Always the commonest training label.
defaults:
  - override /features: null

model:
  _target_: wenbench.models.baselines.Majority
