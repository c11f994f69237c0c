# A pretrained encoder's own tokens, for bert.
_target_: wenbench.neural.bert.WordPieces
tokenizer: ${tokenizer}
max_length: 256
