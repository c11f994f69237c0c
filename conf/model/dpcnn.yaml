# @package _global_
# The deep pyramid CNN.
defaults:
  - shared/network
  - _self_

model:
  network: dpcnn
  filters: 128
  blocks: 3  # of two convolutions each; the text is halved between them
