# Sequences of words, for the networks.
_target_: wenbench.features.sequences.Sequences
tokenizer: ${tokenizer}
unit: word
min_count: 1
max_terms: 50000
max_length: 12000  # tokens read from each text
piece_length: 300  # tokens read at a time; a batch is only as long as its longest piece
