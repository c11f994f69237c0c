"""What each setting of a network may be, so that a bad value is refused before any work."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from wenbench.core.errors import need, need_choice, need_positive, need_whole
from wenbench.models.search import CHOOSING_METRICS

LARGEST_LAYER = 4096
WIDEST_WINDOW = 32
MOST_LAYERS = 64
SEQUENCE_NETWORKS = ("bilstm", "bilstm_attention", "rcnn", "dpcnn", "transformer")


def check_settings(network: str, settings: Mapping[str, Any]) -> None:
    """A new network's own settings have no rule here, and pass."""
    for name, value in settings.items():
        key = f"model.{name}"
        match name:
            case "epochs" | "batch_size" | "patience":
                need_whole(key, value, 1, None)
            case "embedding" | "filters" | "hidden" | "segments":
                need_whole(key, value, 1)
                need(value <= LARGEST_LAYER, key, value, f"at most {LARGEST_LAYER}")
            case "layers" | "blocks" | "heads" if network in SEQUENCE_NETWORKS:
                need_whole(key, value, 1)
                need(value <= MOST_LAYERS, key, value, f"at most {MOST_LAYERS}")
            case "pooling" if network in SEQUENCE_NETWORKS:
                need_choice(key, value, "max", "last")
            case "epoch_scale" | "learning_rate" | "table_rate":
                need_positive(key, value)
            case "weight_decay":
                need(_within(value, math.inf), key, value, "a number from 0")
            case "token_dropout" if value is None:
                pass
            case "dropout" | "token_dropout" | "label_smoothing" | "warmup":
                need(_within(value, 1), key, value, "at least 0 and below 1")
            case "widths":
                fit = isinstance(value, list | tuple) and value and all(map(_is_width, value))
                need(fit, key, value, f"a list such as [2,3,4], each from 1 to {WIDEST_WINDOW}")
            case "bigrams":
                need(isinstance(value, bool), key, value, "true or false")
            case "convolution":
                need_choice(key, value, "auto", "fast", "conv1d")
            case "stop_metric":
                need_choice(key, value, *CHOOSING_METRICS)
            case "class_weight" if isinstance(value, dict):
                for weight in value.values():
                    need_positive(key, weight)
            case "class_weight":
                need_choice(key, value, "auto", None, "balanced")
            case "precision":
                need_choice(key, value, "auto", "float32", "bfloat16", "float16")


def _within(value: object, limit: float) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < limit


def _is_width(value: object) -> bool:
    return type(value) is int and 1 <= value <= WIDEST_WINDOW
