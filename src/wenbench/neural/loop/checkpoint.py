"""All that a killed fit needs in order to go on from its last epoch."""

import hashlib
import logging
import pickle
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from wenbench.core.files import atomic

log = logging.getLogger(__name__)


@dataclass
class Progress:
    epoch: int = 0
    seconds: float = 0.0
    curves: list[tuple[str, int, float]] = field(default_factory=list)
    best_epoch: int = 0
    best_score: float = -1.0
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    loss_scaling: dict[str, float] = field(default_factory=dict)


class Checkpoint:
    """A file named after all that decides a fit, so that no other fit can take it for its own."""

    def __init__(self, folder: Path, settings: object, arrays: Iterable[np.ndarray]) -> None:
        digest = hashlib.sha256(repr(settings).encode())
        for array in arrays:
            digest.update(np.ascontiguousarray(array).data)
        self.path = folder / f"{digest.hexdigest()[:24]}.pt"

    def save(self, progress: Progress, tensors: list[Tensor]) -> None:
        # An open file, since PyTorch's own writer trips over some non-ASCII paths on Windows.
        with atomic(self.path) as scratch, scratch.open("wb") as file:
            torch.save([vars(progress), tensors], file)

    def restore(self, tensors: list[Tensor]) -> Progress:
        """Fill `tensors` in place. With nothing to go on from, progress is at its start."""
        if not self.path.exists():
            return Progress()
        try:
            fields, saved = torch.load(self.path, map_location="cpu", weights_only=True)
        except (OSError, EOFError, RuntimeError, pickle.UnpicklingError):
            log.warning("The checkpoint %s is damaged, so training starts again.", self.path)
            return Progress()
        for tensor, values in zip(tensors, saved, strict=True):
            tensor.copy_(values)
        log.info("Going on from epoch %d.", fields["epoch"])
        return Progress(**fields)
