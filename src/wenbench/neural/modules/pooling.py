"""Pooling over the positions of padded texts, [text, position, feature]."""

import math

from torch import Tensor
from torch.nn import functional


def as_image(states: Tensor) -> Tensor:
    """A channels-last view [text, feature, 1, position], on which a CPU's kernels are fastest."""
    return states[:, None].permute(0, 3, 1, 2)


def as_states(image: Tensor) -> Tensor:
    """The inverse of `as_image`."""
    return image.permute(0, 2, 3, 1).squeeze(1)


def max_pool(states: Tensor, mask: Tensor, width: int, stride: int = 1, margin: int = 0) -> Tensor:
    """[text, window, feature]: each window's maximum, and -inf where it holds only padding."""
    barred = states.new_zeros(mask.shape).masked_fill_(~mask, -math.inf)
    image = as_image(states + barred[..., None])
    return as_states(functional.max_pool2d(image, (1, width), (1, stride), (0, margin)))


def max_over_time(states: Tensor, mask: Tensor) -> Tensor:
    """[text, feature]: the maximum over each text's own positions."""
    return max_pool(states, mask, states.shape[1]).squeeze(1)


def weighted_mean(states: Tensor, scores: Tensor, mask: Tensor) -> Tensor:
    """[text, feature], with the softmax of `scores` [text, position] over each text as weights."""
    weights = scores.float().masked_fill(~mask, -math.inf).softmax(1)
    return (weights[:, None] @ states).squeeze(1)
