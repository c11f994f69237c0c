# @package _global_
# Averaged n-gram embeddings and a linear layer.
defaults:
  - override /features: ngram_ids

model:
  _target_: wenbench.neural.model.NetworkModel
  network: fasttext
  features: ${features}
  bigrams: false  # the default features hold them already

  embedding: 16
  table_rate: 0.4  # Adagrad's rate, for the n-gram table

  epochs: null  # null follows the size of the data
  epoch_scale: 30  # the number of epochs is then in proportion to this
  batch_size: null
  patience: null
  stop_metric: ${rank_by}  # chooses the best epoch
  class_weight: auto  # balanced with rank_by=macro_f1, and else null
  learning_rate: 0.004
  warmup: 0.1
  weight_decay: 0.0
  label_smoothing: 0.1
  token_dropout: 0.1
  precision: auto
