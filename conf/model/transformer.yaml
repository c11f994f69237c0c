# @package _global_
# A Transformer encoder, trained from nothing.
defaults:
  - shared/network
  - _self_
  - override /features: short_chars

model:
  network: transformer
  layers: 2
  heads: 4
  hidden: 128  # the width of the feed-forward layers
  epoch_scale: 80
  learning_rate: 0.005
  weight_decay: 0.2
