# @package _global_
# An SVM on 300 positive rows and 30 others.
defaults:
  - override /model: svm_rbf

data:
  per_class: [300, 30]
