# The sentence vectors of a pretrained encoder, which is not trained. Needs the bert extra.
_target_: wenbench.neural.frozen.embeddings.Embeddings
pretrained: auto  # a name on the Hub or a folder; auto goes by the corpus's language
layers: auto  # how many to run: all of a sentence-transformers model, else all but the last
max_length: 256  # tokens of a text that are read, in pieces
precision: auto  # float32, bfloat16 or int8
device: ${device}
cache: true
