# @package _global_
# cnn over words, under a name that an ensemble can list.
defaults:
  - cnn
  - _self_
  - override /features: words
