# Sequences of characters, for the networks.
_target_: wenbench.features.sequences.Sequences
tokenizer: ${tokenizer}
unit: char
min_count: 1
max_terms: 50000
max_length: 2000  # tokens read from each text; a batch is only as long as its longest text
