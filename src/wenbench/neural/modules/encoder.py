"""The encoder that all the convolutional networks share: convolve, then max-pool."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from wenbench.features.ragged import PADDING
from wenbench.neural.modules.convolution import best_sums, distinct, tap_table, winners
from wenbench.neural.modules.embedding import Embedding

# The most numbers in the tables for prediction (256 MB). Past it, each batch makes its own.
_LARGEST_TABLES = 1 << 26


class Encoder(nn.Module):
    """A window starts at every token and reads zeros past the end of its text."""

    def __init__(
        self, embedding: Embedding, widths: Sequence[int], filters: int, convolution: str = "auto"
    ) -> None:
        super().__init__()
        self.widths = list(widths)
        self.size = len(widths) * filters
        self.convolution = convolution
        self.embedding = embedding
        depth = embedding.embedding_dim
        self.weights = nn.ParameterList(
            torch.empty(width, filters, depth).uniform_(-1, 1) * (width * depth) ** -0.5
            for width in widths
        )
        self.bias = nn.Parameter(torch.zeros(self.size))
        self._tables: list[Tensor] = []

    def forward(self, ids: Tensor, segments: int = 1) -> Tensor:
        """[text, segment, feature]: each filter's strongest response in each part of each text."""
        starts = _window_starts(ids, segments)
        if self.convolution == "fast" or (self.convolution == "auto" and ids.is_cpu):
            pooled = [best_sums(*pair) for pair in self._tables_and_windows(ids, starts)]
        else:
            pooled = self._by_conv1d(ids, starts)
        return torch.cat(pooled, -1).add_(self.bias).relu_().view(len(ids), segments, -1)

    @torch.no_grad()
    def winning_spans(self, ids: Tensor, segments: int) -> tuple[Tensor, Tensor]:
        """Where the window behind each output of `forward` starts, and where it ends."""
        starts = _window_starts(ids, segments)
        places = [winners(*pair)[1] for pair in self._tables_and_windows(ids, starts)]
        first = starts.gather(2, torch.cat(places, 1).view(len(ids), segments, -1))
        widths = ids.new_tensor(self.widths).repeat_interleave(self.size // len(self.widths))
        return first, torch.minimum(first + widths, (ids != PADDING).sum(1)[:, None, None])

    def train(self, mode: bool = True) -> Self:
        self._tables = []
        return super().train(mode)

    def _tables_and_windows(self, ids: Tensor, starts: Tensor) -> list[tuple[Tensor, Tensor]]:
        widest, vocabulary = max(self.widths), self.embedding.num_embeddings
        ids = functional.pad(ids, (0, widest - 1), value=PADDING)
        table_size = vocabulary * sum(self.widths) * self.size // len(self.widths)
        if self.training or torch.is_grad_enabled() or table_size > _LARGEST_TABLES:
            tokens, ids = distinct(ids, vocabulary)
            embedded = self.embedding(tokens)
            tables = [tap_table(embedded, weight) for weight in self.weights]
        else:
            if not self._tables:
                self._tables = [tap_table(self.embedding.weight, each) for each in self.weights]
            tables = self._tables
        positions = starts[..., None] + torch.arange(widest, device=ids.device)
        windows = ids.gather(1, positions.flatten(1)).view(-1, starts.shape[2], widest)
        return [(table, windows[..., : table.shape[1]]) for table in tables]

    def _by_conv1d(self, ids: Tensor, starts: Tensor) -> list[Tensor]:
        embedded = self.embedding(ids).transpose(1, 2)
        pooled = []
        for weight in self.weights:
            padded = functional.pad(embedded, (0, len(weight) - 1))
            sums = functional.conv1d(padded, weight.permute(1, 2, 0))
            places = starts.flatten(1)[:, None].expand(-1, sums.shape[1], -1)
            grouped = sums.gather(2, places).unflatten(2, starts.shape[1:])
            pooled.append(grouped.max(3).values.transpose(1, 2))
        return pooled


def _window_starts(ids: Tensor, segments: int) -> Tensor:
    """[text, segment, window]: positions, with each text cut evenly by its own length.

    A short segment repeats its last position. That can't change a maximum, so no mask is needed.
    """
    lengths = (ids != PADDING).sum(1, keepdim=True)
    edges = (lengths * torch.arange(segments + 1, device=ids.device) // segments)[..., None]
    first, last = edges[:, :-1], torch.maximum(edges[:, :-1], edges[:, 1:] - 1)
    steps = torch.arange(-(-ids.shape[1] // segments), device=ids.device)
    return torch.minimum(first + steps, last)
