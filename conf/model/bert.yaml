# @package _global_
# A pretrained Hugging Face encoder, fine-tuned. Needs the bert extra.
defaults:
  - override /features: word_pieces

model:
  _target_: wenbench.neural.bert.BertModel
  pretrained: google-bert/bert-base-chinese  # a name on the Hub, or a folder
  features: ${features}
  bigrams: false
  dropout: 0.1

  epochs: 3
  batch_size: 32
  patience: null
  stop_metric: ${rank_by}  # chooses the best epoch
  class_weight: auto  # balanced with rank_by=macro_f1, and else null
  learning_rate: 3.0e-5
  warmup: 0.1
  weight_decay: 0.01
  label_smoothing: 0.0
  token_dropout: 0.0
  precision: auto
