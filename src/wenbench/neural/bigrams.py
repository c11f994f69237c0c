"""The character-bigram branch that any network can be given."""

from wenbench.features.sequences import Sequences
from wenbench.features.tokenizer import Tokenizer
from wenbench.neural.network import Network
from wenbench.neural.networks.fasttext import FastText


def bigram_features(tokenizer: Tokenizer, max_length: int) -> Sequences:
    return Sequences(tokenizer, "char", (2, 2), max_terms=1_000_000, max_length=max_length)


def bigram_branch(vocabulary: int, classes: int) -> Network:
    return FastText(vocabulary, classes, embedding=min(classes, 32), table_rate=0.5)
