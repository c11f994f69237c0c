# @package _global_
# A one-class SVM that learns the positive class, tested on 400 rows of each class.
defaults:
  - override /model: one_class_svm

data:
  per_class: 400
