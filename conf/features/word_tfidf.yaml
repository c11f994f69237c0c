# TF-IDF of single words.
defaults: [tfidf, _self_]

words: 1
chars: 0
