"""A bidirectional LSTM that ignores padding without packing its batch.

Packing would rule out PyTorch's fused CPU kernel. Instead each direction is a forward LSTM, and
the backward one reads each text reversed within its own length. Padding then comes last for both,
where it can't reach the state of any token.
"""

import torch
from torch import Tensor, nn

from wenbench.neural.modules.layers import Dropout


class BiLstm(nn.Module):
    """From [text, position, feature] to [text, position, 2 * hidden], the forward half first.

    What it gives at padding has no meaning.
    """

    def __init__(self, features: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        widths = [features] + [2 * hidden] * (layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(width, hidden, batch_first=True) for width in widths)
        self.backwards = nn.ModuleList(nn.LSTM(width, hidden, batch_first=True) for width in widths)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        if torch.is_autocast_enabled(device := states.device.type):
            # PyTorch asks whether the processor has a fused kernel for the type that it is given.
            states = states.to(torch.get_autocast_dtype(device))
        mirror = _mirror(mask)
        for layer, (forth, back) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            states = self.dropout(states) if layer else states
            backward = _reorder(back(_reorder(states, mirror))[0], mirror)
            states = torch.cat([forth(states)[0], backward], 2)
        return states


def _mirror(mask: Tensor) -> Tensor:
    """The order of the flattened batch that reverses each text and leaves its padding in place."""
    places = torch.arange(mask.numel(), device=mask.device).view(mask.shape)
    first = places[:, :1]
    last = first + mask.sum(1, keepdim=True) - 1
    return torch.where(mask, first + last - places, places).flatten()


def _reorder(states: Tensor, order: Tensor) -> Tensor:
    return states.flatten(0, 1).index_select(0, order).view(states.shape)
