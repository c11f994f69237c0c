"""Which device runs a network, in which precision, and with which random numbers."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch

from wenbench.core.errors import UserError
from wenbench.neural.modules.layers import has_onednn

_HOW_TO_GET = {
    "cuda": "Install a CUDA build of PyTorch (see docs/install.md)",
    "mps": "It needs a Mac with Apple silicon",
}


def resolve_device(name: str, say: Callable[[str], None] = lambda line: None) -> str:
    """The device to use. `say` is told why "auto" passes over a GPU."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name in ("auto", "cuda") and present["cuda"] and (cause := _why_no_kernels()):
        fix = "Install a build of PyTorch for this GPU (see docs/install.md)"
        if name == "cuda":
            raise UserError(f"device=cuda was asked for, but {cause}.\n{fix}, or use device=cpu.")
        say(f"The CPU is used, since {cause}. {fix}.")
        return "cpu"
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


def _why_no_kernels() -> str | None:
    """`is_available` asks only the driver. Machine code (sm_86) runs on later GPUs of its own
    generation, and PTX (compute_86) on all later ones; with a suffix, a: on that GPU alone.
    """
    found = re.findall(r"(sm|compute)_(\d+)(\d)([af]?)", " ".join(torch.cuda.get_arch_list()))
    if not found:  # as on ROCm
        return None
    with warnings.catch_warnings(action="ignore"):  # PyTorch's own runs to a dozen lines
        gpu = torch.cuda.get_device_capability()
    for kind, major, minor, suffix in found:
        built = int(major), int(minor)
        portable = kind == "compute" and not suffix
        if gpu == built or (gpu > built and suffix != "a" and (portable or gpu[0] == built[0])):
            return None
    known = ", ".join(dict.fromkeys(f"{major}.{minor}" for _, major, minor, _ in found))
    return (
        f"this PyTorch has no kernels for the GPU's compute capability {gpu[0]}.{gpu[1]}, "
        f"only for {known}"
    )


def resolve_precision(name: str, device: str) -> str:
    """What "auto" means here: half precision where the hardware computes in it."""
    if name != "auto":
        return name
    if device == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    if device == "cpu" and has_onednn() and torch.cpu.get_capabilities().get("avx512_bf16"):
        return "bfloat16"
    return "float32"


@contextmanager
def seeded(*seeds: int) -> Iterator[np.random.Generator]:
    """Randomness that depends on `seeds` alone. The caller's own is put back afterwards."""
    rng = np.random.default_rng([seed % 2**64 for seed in seeds])
    with torch.random.fork_rng(devices=[0] if torch.cuda.is_initialized() else []):
        torch.manual_seed(int(rng.integers(2**63)))
        yield rng
