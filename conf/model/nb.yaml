# @package _global_
# Multinomial naive Bayes.
defaults:
  - override /features: counts

model:
  _target_: wenbench.models.classical.ClassicalModel
  estimator:
    _target_: wenbench.models.estimators.naive_bayes.NaiveBayes
  features: ${features}
  search: ${search}

  alpha: [3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0003, 0.0001, 0.00001]
  fit_prior: true
