"""Stand-ins for PyTorch's dropout and linear layer that are faster on a CPU."""

import torch
from torch import Tensor, nn
from torch.nn import functional

# oneDNN compiles a kernel for each shape that it meets, so row counts are rounded up to this.
ROW_MULTIPLE = 64
_LEVELS = 1 << 16


class Dropout(nn.Dropout):
    """Four decisions from each random number: a draw for each takes an eighth of a step."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        words = torch.empty(-(-input.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        draws = words.view(torch.int16)[: input.numel()].view(input.shape)
        kept = draws >= int(self.p * _LEVELS) - _LEVELS // 2
        return input * (kept * (1 / (1 - self.p)))


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        rows = input.reshape(-1, self.in_features)
        return product(rows, self.weight, self.bias).view(*input.shape[:-1], -1)


def speed_up(network: nn.Module) -> None:
    """Put the stand-ins to work in a network that someone else built. Its weights stay."""
    faster: dict[type, type] = {nn.Dropout: Dropout, nn.Linear: Linear}
    for layer in network.modules():
        layer.__class__ = faster.get(type(layer), type(layer))


def has_onednn() -> bool:
    """Without it, as on Apple silicon, PyTorch's convolutions and bfloat16 are slow on a CPU."""
    return torch.backends.mkldnn.is_available() and bool(torch.backends.mkldnn.enabled)


def product(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`functional.linear`. In float32 it goes to oneDNN, twice as fast as MKL on AMD processors."""
    in_float32 = rows.is_cpu and not torch.is_autocast_enabled("cpu")
    if not (in_float32 and len(rows) >= ROW_MULTIPLE and has_onednn()):
        return functional.linear(rows, weight, bias)
    spare = -len(rows) % ROW_MULTIPLE
    padded = functional.pad(rows, (0, 0, 0, spare)) if spare else rows
    # PyTorch sends a 1x1 convolution there, but only for a batch of at least 16 images.
    image = padded.reshape(16, 1, -1, rows.shape[1]).permute(0, 3, 1, 2)
    sums = functional.conv2d(image, weight[..., None, None], bias).permute(0, 2, 3, 1).flatten(0, 2)
    return sums[: len(rows)] if spare else sums
