# @package _global_
# TextCNN with both attention and the nested LSTM.
defaults:
  - cnn_nlstm
  - _self_

model:
  network: cnn_attention_nlstm
  learning_rate: 0.003
