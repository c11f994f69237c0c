# @package _global_
# cnn with the bigram branch, under a name that an ensemble can list.
defaults: [cnn, _self_]

model:
  bigrams: true
