defaults: [custom, _self_]

name: abalone
encoding: utf-8
names: [sex, length, diameter, height, whole_weight, shucked_weight, viscera_weight, shell_weight, rings]
label: 0
local: abalone/abalone.data
url: https://archive.ics.uci.edu/ml/machine-learning-databases/abalone
files:
  abalone.data: bf8a2dbbcc1744cc17dae707cd170b42220b5419
note: Abalone is by Nash et al. (1994), from the UCI Machine Learning Repository.
