"""An LSTM and a nested LSTM, which differ only in how the memory is updated."""

import torch
from torch import Tensor, nn


class Lstm(nn.Module):
    """Reads [text, step, feature] and gives the last hidden state."""

    def __init__(self, features: int, hidden: int) -> None:
        super().__init__()
        self.from_input = nn.Linear(features, 4 * hidden)
        self.from_hidden = nn.Linear(hidden, 4 * hidden, bias=False)

    def forward(self, steps: Tensor) -> Tensor:
        hidden = memory = inner = steps.new_zeros(len(steps), self.from_hidden.in_features)
        for driven in self.from_input(steps).unbind(1):
            write, keep, show, candidate = _gates(driven + self.from_hidden(hidden))
            memory, inner = self.remember(write, candidate, keep * memory, inner)
            hidden = show * memory.tanh()
        return hidden

    def remember(
        self, write: Tensor, candidate: Tensor, kept: Tensor, inner: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The next memory, and the next inner memory, which only a nested cell uses."""
        return kept + write * candidate.tanh(), inner


class NestedLstm(Lstm):
    """Moniz and Krueger (2017): an inner LSTM takes the place of the memory's sum."""

    def __init__(self, features: int, hidden: int) -> None:
        super().__init__(features, hidden)
        self.inner = nn.Linear(2 * hidden, 4 * hidden)

    def remember(
        self, write: Tensor, candidate: Tensor, kept: Tensor, inner: Tensor
    ) -> tuple[Tensor, Tensor]:
        write, keep, show, candidate = _gates(self.inner(torch.cat([write * candidate, kept], 1)))
        inner = keep * inner + write * candidate.tanh()
        return show * inner.tanh(), inner


def _gates(sums: Tensor) -> tuple[Tensor, ...]:
    """The input, forget and output gates, and the candidate before any activation."""
    hidden = sums.shape[1] // 4
    gates, candidate = sums.float().split([3 * hidden, hidden], 1)
    return *gates.sigmoid().chunk(3, 1), candidate
