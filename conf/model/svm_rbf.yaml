# @package _global_
# An SVM with a Gaussian kernel. The other kernel SVMs start from this file.
defaults:
  - override /features: relevant_tfidf

model:
  _target_: wenbench.models.classical.ClassicalModel
  estimator:
    _target_: wenbench.models.estimators.kernel_svm.KernelSVM
  features: ${features}
  search: ${search}

  kernel: rbf
  C: 1.0
  gamma: scale
  class_weight: null
  multiclass: ovo  # or ovr
  approximate: null  # a number of landmark rows, for when the exact kernel is too large
  grid:
    C: [1.0, 10.0, 100.0]
