"""Compare text classifiers on Chinese corpora. docs/python.md shows these names in use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wenbench.core.version import VERSION

if TYPE_CHECKING:
    from wenbench.api import compare as compare
    from wenbench.api import suspects as suspects
    from wenbench.api import train as train
    from wenbench.comparison.winner import load as load
    from wenbench.core.errors import UserError as UserError
    from wenbench.features.tokenizer import Tokenizer as Tokenizer
    from wenbench.features.vectorizer import TextVectorizer as TextVectorizer
    from wenbench.inference.classifier import Classifier as Classifier
    from wenbench.models.estimators.naive_bayes import WeightedNaiveBayes as WeightedNaiveBayes

# Imported on first use, so that `wenbench --help` doesn't wait for scikit-learn.
_HOMES = {
    "Classifier": "inference.classifier",
    "TextVectorizer": "features.vectorizer",
    "Tokenizer": "features.tokenizer",
    "UserError": "core.errors",
    "WeightedNaiveBayes": "models.estimators.naive_bayes",
    "compare": "api",
    "load": "comparison.winner",
    "suspects": "api",
    "train": "api",
}
__all__ = list(_HOMES)
__version__ = VERSION


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wenbench' has no attribute {name!r}")
    return getattr(import_module(f"wenbench.{_HOMES[name]}"), name)
