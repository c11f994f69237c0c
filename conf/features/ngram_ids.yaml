# The n-grams of each text as numbers, for fasttext.
_target_: wenbench.features.sequences.Sequences
tokenizer: ${tokenizer}
unit: char
ngrams: [1, 2]
min_count: 1
max_terms: 1000000  # of each order
max_length: 20000  # tokens read from each text
piece_length: 512  # tokens read at a time; a batch is only as long as its longest piece
