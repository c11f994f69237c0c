# @package _global_
# TextCNN with attention over its pooled features.
defaults:
  - cnn
  - _self_

model:
  network: cnn_attention
  hidden: 32
