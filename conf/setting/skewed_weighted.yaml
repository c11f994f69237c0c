# @package _global_
# A class-weighted SVM on 300 positive rows and 30 others.
defaults:
  - override /model: svm_weighted

data:
  per_class: [300, 30]
