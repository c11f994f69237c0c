# @package _global_
# Always the commonest training label.
model:
  _target_: wenbench.models.baselines.Majority
