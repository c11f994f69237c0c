"""A network, perhaps with the bigram branch beside it, each reading its own sequences."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from wenbench.core.errors import UserError
from wenbench.core.progress import track
from wenbench.features.ragged import Ragged
from wenbench.features.sequences import Sequences
from wenbench.models.base import Reason
from wenbench.neural.batches import prediction_batches
from wenbench.neural.network import Network
from wenbench.neural.networks.fasttext import FastText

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
        """Each branch's logits, averaged over a text's pieces, and added. Always in float32."""
        device = self.device
        scores = np.zeros((len(inputs[0].lengths), self.classes), np.float32)
        for network, sequences in zip(self.networks, inputs, strict=True):
            pieces, rows, shares = sequences.all_pieces()
            logits = np.empty((len(rows), self.classes), np.float32)
            batches = list(prediction_batches(pieces.lengths, network.tokens_per_batch))
            for batch in track(batches, "Predicting"):
                ids = torch.from_numpy(pieces.padded(batch)).to(device)
                # cuDNN would round to TF32, and near-ties would then differ from a CPU's.
                with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
                    logits[batch] = network(ids).cpu().numpy() * shares[batch, None]
            scores += np.add.reduceat(logits, np.flatnonzero(np.diff(rows, prepend=-1)))
        return scores

    @torch.no_grad()
    def reasons(self, text: str, features: Sequence[Sequences], target: int) -> list[Reason]:
        """All that spoke for the target, strongest first."""
        totals: dict[str, float] = defaultdict(float)
        for network, each in zip(self.networks, features, strict=True):
            tokens = each.tokens(text)
            pieces, _, shares = each.transform([text]).all_pieces()
            for piece, (start, share) in enumerate(
                zip(pieces.starts, shares.tolist(), strict=True)
            ):
                ids = torch.from_numpy(pieces.padded(np.array([piece]))).to(self.device)
                for name, effect in network.reasons(each, tokens[start:], ids, target):
                    totals[name] += share * effect
        ranked = sorted(totals.items(), key=lambda reason: -reason[1])
        return [(name, effect) for name, effect in ranked if effect > 0]

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: each.cpu().numpy() for name, each in self.state_dict().items()}

    def load_arrays(self, arrays: dict[str, np.ndarray]) -> None:
        try:
            self.load_state_dict({name: torch.tensor(each) for name, each in arrays.items()})
        except RuntimeError as error:
            raise UserError("The saved weights don't fit their network. Train it again.") from error
