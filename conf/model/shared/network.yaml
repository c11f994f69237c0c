# @package _global_
# The embedding and the recipe that the CNNs, the LSTMs, dpcnn and transformer start from.
defaults:
  - override /features: chars

model:
  _target_: wenbench.neural.model.NetworkModel
  features: ${features}
  bigrams: false  # add a linear branch over character bigrams
  vectors: null  # a file of pretrained vectors in word2vec format

  embedding: 128
  dropout: 0.2

  epochs: null  # null follows the size of the data
  epoch_scale: 60  # the number of epochs is then in proportion to this
  batch_size: null
  patience: null
  stop_metric: ${rank_by}  # chooses the best epoch
  class_weight: auto  # balanced with rank_by=macro_f1, and else null
  learning_rate: 0.008
  warmup: 0.1
  weight_decay: 0.1
  label_smoothing: 0.25
  token_dropout: 0.1
  precision: auto
