# Sequences of words, for the networks.
_target_: wenbench.features.sequences.Sequences
tokenizer: ${tokenizer}
unit: word
min_count: 1
max_terms: 50000
max_length: 1200  # tokens read from each text; a batch is only as long as its longest text
