"""What the training loop and the model expect of a network."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from wenbench.features.ragged import UNKNOWN
from wenbench.features.sequences import Sequences
from wenbench.models.base import Reason
from wenbench.neural.modules.embedding import Embedding
from wenbench.neural.modules.encoder import Encoder
from wenbench.neural.modules.layers import Dropout

# Hundreds of positive features push a gate the same way at each step, and would saturate it.
GATE_INPUT_SCALE = 0.1
# A CPU reads so many texts of like length at a time, which saves padding and stays in its cache.
_TEXTS_AT_A_TIME = 64
_INTEGRATION_STEPS = 8


class Network(nn.Module):
    """Built as `Network(vocabulary, classes, **settings)`. Maps padded ids [text, position] to
    logits [text, class].
    """

    # How many positions are predicted at a time, which bounds the memory.
    tokens_per_batch = 1 << 15
    # Texts up to this length train unsorted: their padding is cheap, and length goes with class.
    unsorted_length = 32

    def reasons(
        self, features: Sequences, tokens: list[str], ids: Tensor, target: int
    ) -> list[Reason]:
        """What each part of one piece adds to the target's logit, over the mean of the logits."""
        return []

    def top_terms(self, features: Sequences, top: int) -> list[list[Reason]]:
        """Each class's strongest terms, if a term counts the same wherever it stands."""
        return []


class ConvNetwork(Network):
    """The shared encoder and a linear layer. A subclass puts its own step between them."""

    def __init__(
        self,
        vocabulary: int,
        classes: int,
        *,
        embedding: int,
        dropout: float,
        segments: int = 1,
        extra_features: int = 0,
        **encoder: Any,
    ) -> None:
        super().__init__()
        self.segments = segments
        self.encoder = Encoder(Embedding(vocabulary, embedding), **encoder)
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(self.encoder.size + extra_features, classes)

    def summarise(self, pooled: Tensor) -> Tensor:
        """From [text, segment, feature] to [text, feature + extra_features]."""
        raise NotImplementedError("a subclass of ConvNetwork must define summarise")

    def attention(self, pooled: Tensor) -> Tensor | None:
        """A weight for each pooled feature, in a network that has them."""
        return None

    def forward(self, ids: Tensor) -> Tensor:
        return self.output(self.dropout(self.summarise(self.encoder(ids, self.segments))))

    def reasons(
        self, features: Sequences, tokens: list[str], ids: Tensor, target: int
    ) -> list[Reason]:
        """Each feature times its gradient, credited to the n-gram that won its pooling."""
        pooled = self.encoder(ids, self.segments).requires_grad_()
        with torch.enable_grad():
            logits = self.output(self.summarise(pooled))[0]
            (gradient,) = torch.autograd.grad(logits[target] - logits.mean(), pooled)
        active = pooled > 0
        starts, ends = (
            edge[active].tolist() for edge in self.encoder.winning_spans(ids, self.segments)
        )
        won: dict[str, list[int]] = defaultdict(list)
        for feature, (start, end) in enumerate(zip(starts, ends, strict=True)):
            won[features.separator.join(tokens[start:end]).strip()].append(feature)
        won.pop("", None)
        shares = (pooled.detach() * gradient)[active].cpu().numpy()
        names = {ngram: ngram for ngram in won}
        if (attention := self.attention(pooled)) is not None:
            weights = attention[active].cpu().numpy()
            names = {
                ngram: f"{ngram} (attention {weights[won[ngram]].mean():.2f})" for ngram in won
            }
        return [(names[ngram], float(shares[won[ngram]].sum())) for ngram in won]


class SequenceNetwork(Network):
    """The shared embedding and a linear layer. A subclass reads the vectors between them."""

    tokens_per_batch = 1 << 13

    def __init__(
        self, vocabulary: int, classes: int, features: int, *, embedding: int, dropout: float
    ) -> None:
        super().__init__()
        self.embedding = Embedding(vocabulary, embedding)
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(features, classes)

    def summarise(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """From [text, position, embedding] to [text, feature]. `mask` is false at padding."""
        raise NotImplementedError("a subclass of SequenceNetwork must define summarise")

    def forward(self, ids: Tensor) -> Tensor:
        order = Embedding.mask(ids).sum(1).argsort(stable=True)
        ids = ids[order]
        size = _TEXTS_AT_A_TIME if ids.is_cpu else len(ids)
        summaries = []
        for vectors, part in zip(self.embedding(ids).split(size), ids.split(size), strict=True):
            longest = int(Embedding.mask(part[-1]).sum())
            mask = Embedding.mask(part[:, :longest])
            summaries.append(self.summarise(self.dropout(vectors[:, :longest]), mask))
        return self.output(self.dropout(torch.cat(summaries)[order.argsort()]))

    def reasons(
        self, features: Sequences, tokens: list[str], ids: Tensor, target: int
    ) -> list[Reason]:
        """Integrated gradients (Sundararajan et al. 2017), from a text of unknown tokens."""
        start = self.embedding.weight[UNKNOWN].detach()
        way = self.embedding(ids).detach() - start
        shares = (torch.arange(_INTEGRATION_STEPS, device=ids.device) + 0.5) / _INTEGRATION_STEPS
        path = (start + shares[:, None, None] * way).requires_grad_()
        mask = Embedding.mask(ids).expand(len(path), -1)
        # cuDNN's LSTM has no gradient outside training.
        with torch.enable_grad(), torch.backends.cudnn.flags(enabled=False):
            logits = self.output(self.summarise(path, mask)).mean(0)
            (gradient,) = torch.autograd.grad(logits[target] - logits.mean(), path)
        effects = (gradient * way).sum((0, 2)).tolist()
        return [pair for pair in zip(tokens, effects, strict=False) if pair[0].strip()]
