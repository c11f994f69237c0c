"""Convolution over embeddings followed by max-pooling, with far less arithmetic than Conv1d.

A convolution is linear in each token, so only the distinct tokens are multiplied by the filters.
That gives a table, and a window is the sum of one row for each of its taps. After pooling, only
each filter's winning window has a gradient.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from wenbench.neural.modules.layers import ROW_MULTIPLE, product

# So many window sums are made at a time, which keeps them in the processor's cache.
_SUMS_AT_A_TIME = 1 << 19


def distinct(ids: Tensor, vocabulary: int) -> tuple[Tensor, Tensor]:
    """The tokens that `ids` uses, zero-padded to a round count, and `ids` as places among them."""
    used = torch.bincount(ids.flatten(), minlength=vocabulary) > 0
    tokens = used.nonzero().flatten()
    places = (used.cumsum(0) - 1)[ids]
    return functional.pad(tokens, (0, -len(tokens) % ROW_MULTIPLE)), places


def tap_table(embedded: Tensor, weight: Tensor) -> Tensor:
    """[token, tap, filter]: what a token adds to a filter's sum when it stands at that tap."""
    taps, filters, _ = weight.shape
    return product(embedded, weight.flatten(0, 1)).float().view(-1, taps, filters)


def best_sums(table: Tensor, windows: Tensor) -> Tensor:
    """[group, filter]: the highest sum among each group's windows, [group, window, tap]."""
    if table.requires_grad:
        return _BestSums.apply(table, windows)
    return torch.cat([sums.amax(1) for sums in _window_sums(table, windows)])


def winners(table: Tensor, windows: Tensor) -> tuple[Tensor, Tensor]:
    """`best_sums`, and which window of its group gave each."""
    found = [
        # As a channels-last image, for which pooling with indices is vectorised.
        functional.max_pool2d_with_indices(sums[:, None].permute(0, 3, 1, 2), (1, sums.shape[1]))
        for sums in _window_sums(table, windows)
    ]
    best, places = (
        torch.cat([part.flatten(1) for part in parts]) for parts in zip(*found, strict=True)
    )
    return best, places


def _window_sums(table: Tensor, windows: Tensor) -> Iterator[Tensor]:
    _, length, taps = windows.shape
    filters = table.shape[2]
    rows = torch.arange(taps, device=windows.device).add(windows, alpha=taps)
    for part in rows.split(max(2, _SUMS_AT_A_TIME // (length * filters))):
        sums = functional.embedding_bag(part.flatten(0, 1), table.flatten(0, 1), mode="sum")
        yield sums.view(-1, length, filters)


class _BestSums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, windows: Tensor) -> Tensor:
        best, places = winners(table.detach(), windows)
        ctx.save_for_backward(windows, places)
        ctx.shape = table.shape
        return best

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        windows, places = ctx.saved_tensors
        taps = windows.shape[2]
        tokens = windows.transpose(1, 2).gather(2, places[:, None].expand(-1, taps, -1))
        spread = gradient[:, None].expand(-1, taps, -1)
        return gradient.new_zeros(ctx.shape).scatter_add_(0, tokens, spread), None
