# @package _global_
# TextCNN with a plain LSTM over pooled segments: the control for cnn_nlstm.
defaults:
  - cnn
  - _self_

model:
  network: cnn_lstm
  hidden: 32
  segments: 3
