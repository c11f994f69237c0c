# The mean of a text's word vectors, trained by Word2Vec on the training texts.
_target_: wenbench.features.averaged.AveragedVectors
tokenizer: ${tokenizer}
unit: word  # or char
method: skipgram  # or cbow
size: 100
window: 5
min_count: 1
epochs: null  # null gives a small corpus more passes
workers: 1  # more are faster, but the result then differs from run to run
