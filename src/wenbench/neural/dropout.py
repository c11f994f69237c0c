"""Dropout that draws four decisions from each random number."""

import torch
from torch import Tensor, nn

_LEVELS = 1 << 16


class Dropout(nn.Dropout):
    """On a CPU, PyTorch's one draw for each value takes an eighth of a whole training step."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        words = torch.empty(-(-input.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        draws = words.view(torch.int16)[: input.numel()].view(input.shape)
        kept = draws >= int(self.p * _LEVELS) - _LEVELS // 2
        return input * (kept * (1 / (1 - self.p)))
