# Counts of each class's most frequent words, less those frequent in every class.
defaults: [tfidf, _self_]

words: 1
chars: 0
weighting: counts
select: frequent
keep: 300
