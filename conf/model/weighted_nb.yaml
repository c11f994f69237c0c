# @package _global_
# Naive Bayes on terms weighted by TF-IDF and mutual information, with nb's features and search.
defaults: [nb, _self_]

model:
  estimator:
    _target_: wenbench.models.estimators.naive_bayes.WeightedNaiveBayes
  relevance: 1.5
