# Words and runs of characters that rank high in both TF-IDF and information gain.
defaults: [tfidf, _self_]

words: 1
chars: 3
top_tfidf: 40000
select: information_gain
keep: 20000
