# TF-IDF of word and character n-grams. The other sparse features start from this file.
_target_: wenbench.features.terms.Terms
tokenizer: ${tokenizer}
cache: true

words: auto  # longest run of words: 1 for Chinese (0 if long), 2 for other text
chars: auto  # longest run of characters: 2 for Chinese, 0 for other text
min_count: auto  # 2 in a large corpus, else 1
max_terms: 1000000  # of each kind and length
vocabulary: null  # a file of words; only those are counted

weighting: tfidf  # tfidf, counts or presence
sublinear: true
relevance: 0.0  # scale each term by its relevance to the class, to this power
select: null  # chi2, information_gain or frequent
keep: null  # terms that `select` keeps; null is 5000
top_tfidf: null  # keep only so many terms, those with the highest total TF-IDF
