"""A network, perhaps with the bigram branch beside it, each reading its own sequences."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from wenbench.errors import UserError
from wenbench.features.sequences import Ragged, Sequences
from wenbench.models.base import Reason
from wenbench.neural.batches import prediction_batches
from wenbench.neural.network import Network
from wenbench.neural.networks.fasttext import FastText
from wenbench.progress import track

_WIDEST_BIGRAM = 32


def bigram_branch(vocabulary: int, classes: int) -> Network:
    """Linear in the bigrams: of full rank, unless the classes are very many."""
    return FastText(vocabulary, classes, embedding=min(classes, _WIDEST_BIGRAM), table_rate=0.3)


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

    @torch.no_grad()
    def reasons(self, text: str, features: Sequence[Sequences], target: int) -> list[Reason]:
        """All that spoke for the target, strongest first."""
        totals: dict[str, float] = defaultdict(float)
        for network, each in zip(self.networks, features, strict=True):
            ids = torch.from_numpy(each.transform([text]).padded(np.array([0]))).to(self.device)
            for name, share in network.reasons(text, each, ids, target):
                totals[name] += share
        ranked = sorted(totals.items(), key=lambda reason: -reason[1])
        return [(name, share) for name, share in ranked if share > 0]

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: each.cpu().numpy() for name, each in self.state_dict().items()}

    def load_arrays(self, arrays: dict[str, np.ndarray]) -> None:
        try:
            self.load_state_dict({name: torch.tensor(each) for name, each in arrays.items()})
        except RuntimeError as error:
            raise UserError("The saved weights don't fit their network. Train it again.") from error
