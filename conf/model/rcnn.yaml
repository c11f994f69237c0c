# @package _global_
# TextRCNN: each token between its two contexts from an LSTM, projected and max-pooled.
defaults:
  - shared/network
  - _self_

model:
  network: rcnn
  hidden: 96  # in each direction
  layers: 1
  filters: 256  # the width of the projection
  token_dropout: null  # null follows the size of the data
  epoch_scale: 90
  weight_decay: 0.2
