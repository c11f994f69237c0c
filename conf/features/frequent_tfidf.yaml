# TF-IDF of each class's most frequent words, less those frequent in every class.
defaults: [tfidf, _self_]

words: 1
chars: 0
select: frequent
keep: 300
