# @package _global_
# The SVM beside a frozen pretrained encoder: the best choice for few labels. Needs the bert extra.
defaults:
  - override /features: embeddings

model:
  _target_: wenbench.models.svm_bert.SvmBert
  terms: svm  # the classical model that reads the terms
  features: ${features}
  class_names: true  # learn from each class's name, as one more example

  # What classifies the encoder's vectors, and its settings.
  head:
    _target_: wenbench.models.estimators.kernel_ridge.KernelRidge
  search: ${search}
  alpha: 0.2
  gamma: 0.5
  class_weight: balanced  # or null
  approximate: 4000  # of more rows than this, so many stand in for all
