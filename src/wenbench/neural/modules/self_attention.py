"""A Transformer encoder's layer, with relative positions."""

import math

import torch
from torch import Tensor, nn

from wenbench.neural.modules.layers import Linear

# Tokens further apart than this all share one position bias.
_FARTHEST = 8


class EncoderLayer(nn.Module):
    """Self-attention and a feed-forward layer over [text, position, width], each normalised first
    (Xiong et al. 2020). Each head learns a bias for each distance (Raffel et al. 2020).
    """

    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.heads = heads
        inner = heads * math.ceil(width / heads)  # pretrained vectors come in any width
        self.project = nn.Sequential(nn.LayerNorm(width), Linear(width, 3 * inner))
        self.merge = Linear(inner, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), Linear(width, hidden), nn.ReLU(), Linear(hidden, width)
        )
        # The heads start on the neighbours at -1, 1, -2, 2 and so on, which few texts can't teach.
        homes = torch.tensor([(head // 2 + 1) * (-1) ** (head + 1) for head in range(heads)])
        distances = torch.arange(-_FARTHEST, _FARTHEST + 1)
        self.distance_bias = nn.Parameter(-2.0 * (distances - homes[:, None]).abs())

    def position_bias(self, length: int) -> Tensor:
        """[head, query, key]"""
        places = torch.arange(length, device=self.distance_bias.device)
        distances = (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST)
        return self.distance_bias[:, distances + _FARTHEST]

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        projected = self.project(states).unflatten(2, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4).contiguous()
        # Written out, since PyTorch's fused attention is several times slower in a CPU's bfloat16.
        scores = self.position_bias(mask.shape[1]).add(query @ key.mT, alpha=key.shape[3] ** -0.5)
        barred = scores.new_zeros(mask.shape).masked_fill_(~mask, -math.inf)
        weights = (scores + barred[:, None, None]).softmax(3)
        states = states + self.merge((weights @ value).transpose(1, 2).flatten(2))
        return states + self.feed_forward(states)
