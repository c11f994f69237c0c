# TF-IDF of the terms with the highest information gain. Trees get lost among the rest.
defaults: [tfidf, _self_]

select: information_gain
keep: 20000
