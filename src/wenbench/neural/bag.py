"""A large table of n-gram embeddings, of which a training step touches only the rows it read."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from wenbench.features.ragged import FIRST_TERM

# Adagrad starts from this, so that a first, tiny gradient does not make a full-sized move.
_FIRST_SQUARES = 1e-3


def term_weights(ids: Tensor) -> Tensor:
    """1/√n for each of a text's n known terms, so that long and short texts learn alike."""
    known = (ids >= FIRST_TERM).float()
    return known * known.sum(1, keepdim=True).clamp(min=1).rsqrt()


class Bag(nn.Module):
    """Averages each text's rows. The table stays out of autograd and learns by Adagrad."""

    table: Tensor
    squares: Tensor

    def __init__(self, vocabulary: int, width: int, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.register_buffer("table", torch.zeros(vocabulary, width))
        # Each row's squared gradients so far, which only training needs.
        self.register_buffer("squares", torch.full([vocabulary], _FIRST_SQUARES), persistent=False)

    def forward(self, ids: Tensor) -> Tensor:
        weights = term_weights(ids)
        averages = functional.embedding_bag(ids, self.table, mode="sum", per_sample_weights=weights)
        if self.training:
            self.ids, self.weights, self.averages = ids, weights, averages.requires_grad_()
        return averages

    def learn(self, lr_scale: float) -> None:
        """Move the rows that the last batch read, once its loss has been backpropagated."""
        assert self.averages.grad is not None
        gradient = self.averages.grad * len(self.ids)
        squares = gradient.square().mean(1, keepdim=True) * self.weights.square()
        self.squares.scatter_add_(0, self.ids.flatten(), squares.flatten())
        sizes = self.weights * self.squares[self.ids].rsqrt() * (-lr_scale * self.rate)
        moves = (sizes[..., None] * gradient[:, None]).flatten(0, 1)
        self.table.scatter_add_(0, self.ids.view(-1, 1).expand_as(moves), moves)
