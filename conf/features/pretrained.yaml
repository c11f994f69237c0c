# The mean of a text's word vectors, from a file in word2vec format.
_target_: wenbench.features.averaged.AveragedVectors
tokenizer: ${tokenizer}
unit: word  # or char
method: pretrained
vectors: null
