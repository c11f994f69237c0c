# How often each term occurs.
defaults: [tfidf, _self_]

weighting: counts
