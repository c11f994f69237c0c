# @package _global_
# Words and runs of 1 to `ngram` characters that rank high in both TF-IDF and information gain.
defaults:
  - tfidf@features
  - _self_

# A key of its own, so that a sweep over it leaves other features alone.
ngram: 3

features:
  words: 1
  chars: ${ngram}
  min_count: 2  # the information gain of a term that occurs once says only how rare its class is
  top_tfidf: 40000
  select: information_gain
  keep: [20000, 2000]
