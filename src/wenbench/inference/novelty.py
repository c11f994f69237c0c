"""Noticing input that is unlike what a model was trained on, whatever the model."""

import logging
import math
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from wenbench.core.storage import State
from wenbench.core.wording import listed
from wenbench.data.cells.spelling import respelled
from wenbench.data.dataset import Inputs

log = logging.getLogger(__name__)

# Pairs of characters won't do: after a small corpus, most of any text's pairs are new.
_CHARACTER_OR_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
# The name under which texts' terms are kept. No column has it.
_TEXTS = ""
_CHARACTERS_OF_A_TEXT = 100
_ROWS_LEARNT, _ROWS_CHECKED = 3_000, 200
# Traditional script changes a third of the characters, and through them most of the terms.
_MARGIN = 0.15
_FEWEST_NEW_TERMS = 4


@dataclass
class Novelty:
    """For the texts or for each column of categories, what a sample of the training data held."""

    known: dict[str, frozenset[str]] = field(default_factory=dict)
    # The share that is new in more data of the same kind, as estimated by Good (1953).
    usual: dict[str, float] = field(default_factory=dict)
    warned: set[str] = field(default_factory=set)

    @classmethod
    def learn(cls, inputs: Inputs) -> Self:
        counts = {name: each for name, each in _counts(inputs, _ROWS_LEARNT).items() if each}
        once = {name: sum(n == 1 for n in each.values()) for name, each in counts.items()}
        usual = {name: once[name] / each.total() for name, each in counts.items()}
        return cls({name: frozenset(each) for name, each in counts.items()}, usual)

    def warn(self, inputs: Inputs) -> None:
        """Logs a warning, once for the texts and once for each column."""
        if self.known.keys() <= self.warned:
            return
        for name, counts in _counts(inputs, _ROWS_CHECKED).items():
            if counts and name in self.known.keys() - self.warned:
                self._check(name, counts)

    def state(self) -> State:
        return {name: [sorted(self.known[name]), usual] for name, usual in self.usual.items()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        known = {name: frozenset(values) for name, (values, _) in state.items()}
        return cls(known, {name: float(usual) for name, (_, usual) in state.items()})

    def _check(self, name: str, counts: Counter[str]) -> None:
        known, usual, total = self.known[name], self.usual[name], counts.total()
        values = [value for value, _ in counts.most_common()]
        spelled = values if name == _TEXTS else respelled(values, known)
        new = [value for value, same in zip(values, spelled, strict=True) if same not in known]
        share = sum(map(counts.__getitem__, new)) / total
        unusual = share > usual + _MARGIN + 3 * math.sqrt(usual / total)
        if unusual and (len(new) >= _FEWEST_NEW_TERMS if name == _TEXTS else share > 0.5):
            self.warned.add(name)
            what = "texts' characters and words" if name == _TEXTS else f"values in column {name}"
            log.warning(
                "%s",
                f"{share:.0%} of the {what} are new to the model, where {usual:.0%} is usual: "
                f"{listed(new, 5, 20)}\nIts answers may be poor. Check that the input is written "
                "as the training data was.",
            )


def _counts(inputs: Inputs, rows: int) -> dict[str, Counter[str]]:
    step = 1 + len(inputs) // rows
    if isinstance(inputs, pd.DataFrame):
        columns = inputs.iloc[::step].select_dtypes(exclude="number").items()
        return {str(name): Counter(filter(None, cells.tolist())) for name, cells in columns}
    sample = " ".join(text[:_CHARACTERS_OF_A_TEXT] for text in inputs[::step])
    return {_TEXTS: Counter(_CHARACTER_OR_WORD.findall(sample.lower()))}
