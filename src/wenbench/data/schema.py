"""How raw records become a model's inputs. It is saved with the model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import pandas as pd

from wenbench.data.cleaning import clean_texts, compile_pattern
from wenbench.data.dataset import Inputs


@dataclass(frozen=True)
class Schema:
    strip: list[str] = field(default_factory=list)

    def prepare(self, raw: Sequence[str] | pd.DataFrame) -> Inputs:
        return clean_texts(raw, [compile_pattern(p) for p in self.strip])

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**state)
