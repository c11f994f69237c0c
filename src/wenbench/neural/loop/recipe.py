"""The training recipe, and how it follows the size of the data."""

import math
from dataclasses import dataclass

import numpy as np

from wenbench.features.ragged import Ragged
from wenbench.models.base import numbered_weights

_TOKENS_PER_BATCH = 1 << 16
_LARGEST_BATCH = 256
# Token dropout that is left open has this share up to so many texts, and then falls.
_MOST_DROPPED, _FEW_TEXTS = 0.25, 5000
# Fewer validation texts than this can't tell epochs apart, so the last epoch is kept.
FEWEST_TO_CHOOSE_BY = 30


@dataclass(frozen=True)
class Recipe:
    epochs: int | None = None
    epoch_scale: float = 60
    batch_size: int | None = None
    patience: int | None = None
    learning_rate: float = 8e-3
    warmup: float = 0.1
    weight_decay: float = 0.1
    label_smoothing: float = 0.25
    token_dropout: float | None = 0.1
    precision: str = "auto"
    stop_metric: str = "accuracy"
    # "balanced", or a weight by label. A config resolves "auto" by rank_by; left so, it is None.
    class_weight: str | dict[str, float] | None = None

    def plan(self, train: Ragged) -> "Plan":
        """Fill in what was left open: more texts take larger batches, fewer epochs, less noise."""
        texts, read = len(train.lengths), max(train.piece_lengths.mean(), 1)
        wanted = min(0.75 * math.sqrt(texts), _TOKENS_PER_BATCH / read, _LARGEST_BATCH)
        batch_size = self.batch_size or 2 ** round(math.log2(max(wanted, 2)))
        # An epoch reads one piece of each text, so longer texts need more of them.
        pieces = max(train.lengths.mean() / read, 1)
        epochs = self.epochs or max(3, round(self.epoch_scale * (pieces / texts) ** 0.2))
        dropped = self.token_dropout
        if dropped is None:
            dropped = _MOST_DROPPED * min(1, _FEW_TEXTS / texts) ** (1 / 3)
        return Plan(epochs, batch_size, self.patience or max(3, epochs // 2), dropped)

    def class_weights(self, targets: np.ndarray, labels: list[str]) -> np.ndarray | None:
        """What a text of each class counts for in the loss. The mean over the texts is 1."""
        sizes = np.bincount(targets, minlength=len(labels))
        if isinstance(self.class_weight, dict):
            stated = numbered_weights(self.class_weight, labels)
            weights = np.array([stated.get(target, 1.0) for target in range(len(labels))])
        elif self.class_weight == "balanced":
            weights = 1 / sizes.clip(min=1)
        else:
            return None
        return weights * len(targets) / (weights @ sizes)

    def schedule(self, progress: float) -> float:
        """The share of the learning rate that is used: one cycle, up and then down to zero."""
        if progress < self.warmup:
            return progress / self.warmup
        return (1 - progress) / (1 - self.warmup)


@dataclass(frozen=True)
class Plan:
    epochs: int
    batch_size: int
    patience: int
    token_dropout: float
