# @package _global_
# TextCNN. The other cnn_ networks take their encoder from this file.
defaults:
  - shared/network
  - _self_

model:
  network: cnn
  widths: [1, 2, 3]
  filters: 256  # of each width
  convolution: auto  # fast on a CPU, conv1d on a GPU
