"""From the states of a text's tokens to one vector, as a sentence-transformers model does it
(Reimers and Gurevych 2019).
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from wenbench.core.errors import import_extra
from wenbench.neural.pretrained import Pretrained


def _later_tokens_count_more(states: Tensor) -> Tensor:
    places = torch.arange(1, states.shape[1] + 1, device=states.device)
    return (states * (places / places.sum())[:, None]).sum(1)


# Each takes states [text, token, feature] without padding. The order is sentence-transformers'.
_MODES: dict[str, Callable[[Tensor], Tensor]] = {
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.amax(1),
    "mean": lambda states: states.mean(1),
    "mean_sqrt_len_tokens": lambda states: states.sum(1) / states.shape[1] ** 0.5,
    "weightedmean": _later_tokens_count_more,
    "lasttoken": lambda states: states[:, -1],
}
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "Identity": torch.clone,
    "Tanh": torch.tanh,
    "ReLU": torch.relu,
}


@dataclass(frozen=True)
class Pooling:
    """The vectors of `modes` side by side, and then `steps`: dense layers and normalising."""

    modes: list[str] = field(default_factory=lambda: ["mean"])
    steps: list[dict[str, Any]] = field(default_factory=list)

    def pool(self, states: Tensor) -> Tensor:
        """[text, token, feature] to [text, feature]."""
        return torch.hstack([_MODES[mode](states) for mode in self.modes])

    def finish(self, vectors: Tensor) -> Tensor:
        for step in self.steps:
            if step["kind"] == "Normalize":
                vectors = functional.normalize(vectors)
            else:
                weights = {name: torch.from_numpy(each) for name, each in step["linear"].items()}
                vectors = _ACTIVATIONS[step["activation"]](functional.linear(vectors, **weights))
        return vectors


def own_pooling(source: Pretrained) -> Pooling | None:
    """That of a sentence-transformers model. None for a plain encoder."""
    modules = read_json(source, "modules.json")
    if not modules:
        return None
    modes, steps = ["mean"], []
    for module in modules[1:]:
        kind, folder = module["type"].rpartition(".")[2], module["path"]
        config = {} if kind == "Normalize" else read_json(source, f"{folder}/config.json")
        activation = config.get("activation_function", "Tanh").rpartition(".")[2]
        if kind == "Normalize":
            steps.append({"kind": kind})
        elif not config:
            raise source.unusable(f"{folder}/config.json is missing")
        elif kind == "Pooling":
            modes = _modes(config)
        elif kind == "Dense" and activation in _ACTIVATIONS:
            steps.append({"kind": kind, "activation": activation, "linear": _dense(source, folder)})
        else:
            raise source.unusable(f"wenbench can't run its module {folder}")
    if unknown := set(modes) - set(_MODES):
        raise source.unusable(f"wenbench doesn't know the pooling {unknown.pop()}")
    return Pooling(modes, steps)


def read_json(source: Pretrained, name: str) -> Any:
    """One of the model's files, or {} if it has none of that name."""
    file = source.file(name)
    try:
        return json.loads(file.read_bytes()) if file else {}
    except ValueError as error:
        raise source.unusable(f"{name} is not JSON") from error


def _modes(config: dict[str, Any]) -> list[str]:
    if stated := config.get("pooling_mode"):
        return [stated] if isinstance(stated, str) else stated
    # Most published models have a flag for each mode.
    flags = {key.removeprefix("pooling_mode_") for key, on in config.items() if on}
    flagged = [m for m in _MODES if flags & {m, f"{m}_token", f"{m}_tokens"}]
    return flagged or ["mean"]


def _dense(source: Pretrained, folder: str) -> dict[str, Any]:
    if file := source.file(f"{folder}/model.safetensors"):
        weights = import_extra("safetensors.torch", "bert").load_file(file)
    elif file := source.file(f"{folder}/pytorch_model.bin"):
        weights = torch.load(file, "cpu", weights_only=True)
    else:
        raise source.unusable(f"{folder} has no weights")
    return {name.removeprefix("linear."): each.float().numpy() for name, each in weights.items()}
