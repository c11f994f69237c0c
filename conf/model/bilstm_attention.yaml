# @package _global_
# A bidirectional LSTM whose states are averaged by attention.
defaults:
  - shared/network
  - _self_

model:
  network: bilstm_attention
  hidden: 128  # in each direction
  layers: 1
  token_dropout: null  # null follows the size of the data
  epoch_scale: 90
  learning_rate: 0.012
  weight_decay: 0.2
