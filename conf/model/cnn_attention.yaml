# @package _global_
# TextCNN with attention over its pooled features.
defaults:
  - cnn
  - _self_

model:
  network: cnn_attention
  hidden: 32
  learning_rate: 0.003
