# @package _global_
# TextCNN. The other convolutional networks take their encoder and recipe from this file.
defaults:
  - override /features: chars

model:
  _target_: wenbench.neural.model.NetworkModel
  network: cnn
  features: ${features}
  bigrams: false  # add a linear branch over character bigrams
  vectors: null  # a file of pretrained vectors in word2vec format

  embedding: 128
  widths: [1, 2, 3]
  filters: 256  # of each width
  dropout: 0.2
  convolution: auto  # fast on a CPU, conv1d on a GPU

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
