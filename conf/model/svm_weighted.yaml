# @package _global_
# svm_rbf, with a rare class's mistakes costing more.
defaults: [svm_rbf, _self_]

model:
  class_weight: balanced
