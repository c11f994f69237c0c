"""The fastest arithmetic for a frozen encoder that leaves its vectors all but unchanged."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from wenbench.core.errors import UserError
from wenbench.neural.loop.device import resolve_precision

# Without VNNI a processor adds pairs of products in 16 bits, which 8-bit weights would overflow.
_LARGEST_WEIGHT = 63
_OUTLIERS = 16
_USUAL_ROWS = 512
# A narrower layer gains nothing from integers.
_NARROWEST = 128


def frozen_precision(name: str, device: str) -> str:
    """What "auto" means here: as for training, but int8 on a CPU that has no bfloat16."""
    has_onednn = device == "cpu" and torch.backends.mkldnn.is_available()
    has_int8 = has_onednn and torch.cpu.get_capabilities().get("avx2")
    if name == "int8" and not has_int8:
        raise UserError("features.precision=int8 needs device=cpu and AVX2. Leave it at auto.")
    chosen = resolve_precision(name, device)
    if name != "auto" or device != "cpu":
        return chosen
    if chosen == "bfloat16" and _has_bfloat16():
        return chosen
    return "int8" if has_int8 else "float32"


def convert(encoder: nn.Module, precision: str, device: str, probe: Callable[[], object]) -> None:
    """Make `encoder` compute in `precision`. `probe` runs it on a fixed text."""
    if precision == "int8":
        for name, inputs in _inputs_of_linear_layers(encoder, probe).items():
            if inputs.shape[1] >= _NARROWEST:
                encoder.set_submodule(name, Int8Linear(encoder.get_submodule(name), inputs))
        return
    encoder.to(device, getattr(torch, precision))
    if precision == "bfloat16":
        for name, layer in list(encoder.named_modules()):
            if isinstance(layer, nn.Linear):
                layer.__class__ = nn.Linear  # the stand-in is faster only in float32
                if device == "cpu" and _has_bfloat16():
                    encoder.set_submodule(name, PackedLinear(layer))


def _has_bfloat16() -> bool:
    return torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


class PackedLinear(nn.Module):
    """A linear layer whose weights are put in oneDNN's order once, and not for every batch."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight, _USUAL_ROWS)
        self.bias = layer.bias

    def forward(self, input: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(input, self.packed, self.bias, "none", [], "")


class Int8Linear(nn.Module):
    """A linear layer in 8-bit integers, as in LLM.int8() (Dettmers et al. 2022).

    The few features that are far larger than the rest in `inputs` [token, feature] stay in
    float32. Each token has a scale of its own, so no text's result depends on another text.
    """

    def __init__(self, layer: nn.Module, inputs: Tensor) -> None:
        super().__init__()
        assert isinstance(layer, nn.Linear)
        effect = inputs.square().mean(0).sqrt() * layer.weight.abs().amax(0)
        self.outliers = effect.topk(_OUTLIERS).indices
        weight = layer.weight.index_fill(1, self.outliers, 0)
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
        integers = (weight / self.scales[:, None]).round()
        self.packed = torch.ops.onednn.qlinear_prepack(integers.to(torch.int8), None)
        self.zeros = torch.zeros(len(weight), dtype=torch.int64)
        bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias
        # What the outliers, a token's lowest value and the constant 1 are multiplied by.
        offsets = integers.sum(1) * self.scales
        self.remainder = torch.vstack([layer.weight[:, self.outliers].T, offsets, bias])

    def forward(self, input: Tensor) -> Tensor:
        rows = input.reshape(-1, input.shape[-1])
        ordinary = rows.index_fill(1, self.outliers, 0)
        lowest = ordinary.amin(1, keepdim=True)
        step = (ordinary.amax(1, keepdim=True) - lowest).clamp_(min=1e-12) / 255
        levels = ordinary.sub_(lowest - step / 2).div_(step).to(torch.uint8)
        sums = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, self.packed, self.scales, self.zeros, None,
            1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        rest = torch.hstack([rows.index_select(1, self.outliers), lowest, torch.ones_like(lowest)])
        return sums.mul_(step).addmm_(rest, self.remainder).view(*input.shape[:-1], -1)


def _inputs_of_linear_layers(encoder: nn.Module, probe: Callable[[], object]) -> dict[str, Tensor]:
    names = {layer: name for name, layer in encoder.named_modules() if isinstance(layer, nn.Linear)}
    inputs = {}

    def keep(layer: nn.Linear, arguments: tuple[Tensor, ...]) -> None:
        inputs[names[layer]] = arguments[0].flatten(0, -2)

    hooks = [layer.register_forward_pre_hook(keep) for layer in names]
    probe()
    for hook in hooks:
        hook.remove()
    return inputs
