# @package _global_
# An SVM on 400 rows of each class.
defaults:
  - override /model: svm_rbf

data:
  per_class: 400
