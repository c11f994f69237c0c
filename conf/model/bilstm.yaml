# @package _global_
# A bidirectional LSTM.
defaults:
  - shared/network
  - _self_

model:
  network: bilstm
  hidden: 128  # in each direction
  layers: 1
  pooling: max  # or last: each direction's last state
  token_dropout: null  # null follows the size of the data
  epoch_scale: 80
