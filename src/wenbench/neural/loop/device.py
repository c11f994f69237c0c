"""Which device runs a network, in which precision, and with which random numbers."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from wenbench.core.errors import UserError

_HOW_TO_GET = {
    "cuda": "Install a CUDA build of PyTorch (see docs/install.md)",
    "mps": "It needs a Mac with Apple silicon",
}


def resolve_device(name: str) -> str:
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        return next(device for device, is_present in present.items() if is_present)
    if name not in present:
        raise UserError(f"Unknown device {name!r}. Choose from auto, cpu, cuda, mps.")
    if not present[name]:
        raise UserError(
            f"device={name} was asked for, but PyTorch finds none here.\n"
            f"{_HOW_TO_GET[name]}, or use device=cpu."
        )
    return name


def resolve_precision(name: str, device: str) -> str:
    """What "auto" means here: half precision where the hardware computes in it."""
    if name != "auto":
        return name
    if device == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    if device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
        return "bfloat16"
    return "float32"


@contextmanager
def seeded(*seeds: int) -> Iterator[np.random.Generator]:
    """Randomness that depends on `seeds` alone. The caller's own is put back afterwards."""
    rng = np.random.default_rng([seed % 2**64 for seed in seeds])
    with torch.random.fork_rng(devices=[0] if torch.cuda.is_initialized() else []):
        torch.manual_seed(int(rng.integers(2**63)))
        yield rng
