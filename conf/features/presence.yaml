# Whether each term occurs.
defaults: [tfidf, _self_]

weighting: presence
