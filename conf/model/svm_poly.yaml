# @package _global_
# An SVM with a polynomial kernel.
defaults: [svm_rbf, _self_]

model:
  kernel: poly
  degree: 3
  coef0: 1.0
