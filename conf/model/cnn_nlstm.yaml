# @package _global_
# TextCNN with a nested LSTM over pooled segments.
defaults:
  - cnn_lstm
  - _self_

model:
  network: cnn_nlstm
