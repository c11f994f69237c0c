"""A network, perhaps with a second one beside it, each reading its own sequences."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from wenbench.features.sequences import Ragged
from wenbench.neural.batches import prediction_batches
from wenbench.neural.network import Network
from wenbench.progress import track


class Branches(nn.Module):
    def __init__(self, networks: Sequence[Network], classes: int) -> None:
        super().__init__()
        self.networks: Any = nn.ModuleList(networks)
        self.classes = classes

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def forward(self, batch: Sequence[np.ndarray]) -> Tensor:
        """[branch, text, class]: logits, from each branch's padded ids."""
        device = self.device
        pairs = zip(self.networks, batch, strict=True)
        return torch.stack([run(torch.from_numpy(ids).to(device)).float() for run, ids in pairs])

    @torch.no_grad()
    def scores(self, inputs: Sequence[Ragged]) -> np.ndarray:
        """The branches' logits added, always in float32."""
        lengths = np.max([each.lengths for each in inputs], axis=0)
        scores = np.empty((len(lengths), self.classes), np.float32)
        batches = list(prediction_batches(lengths, self.networks[0].tokens_per_batch))
        for rows in track(batches, "Predicting"):
            scores[rows] = self([each.padded(rows) for each in inputs]).sum(0).cpu().numpy()
        return scores
