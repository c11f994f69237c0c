"""Strings or columns that nearly determine a class, such as the name of one class's source."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wenbench.core.translation import N_
from wenbench.core.wording import listed, shown
from wenbench.data.columns.restating import decides_class
from wenbench.data.dataset import Dataset

# A give-away stands in half of its class, and 19 times in 20 the text is of that class.
_COVERAGE = 0.5
_PRECISION = 0.95
_LEAST_TEXTS = 5
# Candidates come from both ends of a sample of texts, where bylines and headers stand.
_SAMPLE_TEXTS = 3_000
_SAMPLE_PER_CLASS = 100
_END_CHARACTERS = 300
_SEED_LENGTHS = (2, 4, 8)
_LONGEST = 40
_MOST_PER_CLASS = 2
_MOST_CHECKED = 30
_CHECKED_CHARACTERS = 100_000_000
_MOST_NAMED = 8
# What a shell or Hydra would obey inside quotes, and so is spelled by its code in a pattern.
_UNQUOTABLE = "\"'`$!%\\"


@dataclass(frozen=True)
class Giveaway:
    string: str
    label: str
    # How many texts hold it, of how many in its class, and how many in all other classes.
    inside: int
    class_size: int
    outside: int


def describe_giveaways(dataset: Dataset) -> list[str]:
    """Sentences that name what gives the class away, and say how to leave it out."""
    if isinstance(dataset.inputs, pd.DataFrame):
        columns = [
            str(name)
            for name, values in dataset.inputs.items()
            if decides_class(values.to_numpy(object), dataset.labels)
        ]
        return [
            N_(
                "The class follows from this alone: {columns}. If it is the answer in another "
                "form, leave it out with data.ignore.",
                columns=listed(columns),
            )
        ] * bool(columns)
    if not (found := find_giveaways(dataset.inputs, dataset.labels)[:_MOST_NAMED]):
        return []
    named = "; ".join(
        N_(
            "{string} in {n} of {total} texts of {label}",
            string=one.string,
            n=format(one.inside, ","),
            total=format(one.class_size, ","),
            label=shown(one.label),
        )
        for one in found
    )
    return [
        N_("Strings that give a class away: {found_clauses}.", found_clauses=named),
        *strip_advice(found, dataset.spec.patterns),
    ]


def strip_advice(found: Sequence[Giveaway], patterns: Sequence[str]) -> list[str]:
    """How to cut the strings, along with the `patterns` that are cut already."""

    def spelled(character: str) -> str:
        if character in _UNQUOTABLE:
            return f"\\x{ord(character):02x}"
        return r"\s+" if character == " " else re.escape(character)

    new = ["".join(map(spelled, one.string)) for one in found]
    setting = ",".join(f"'{pattern}'" for pattern in [*patterns, *new])
    return [
        N_(
            "A word of the topic is fair. A source's name or a catalogue field is not: a "
            "model learns it in place of the topic."
        ),
        N_(
            'This cuts them all, so take the fair ones out of it: "data.strip=[{patterns}]"',
            patterns=setting,
        ),
    ]


def find_giveaways(texts: list[str], labels: np.ndarray) -> list[Giveaway]:
    """The strongest first. The counts are of every text, or of an even sample of a huge corpus."""
    step = 1 + sum(map(len, texts)) // _CHECKED_CHARACTERS
    texts, labels = texts[::step], labels[::step]
    found = []
    for string, label in _candidates(texts, labels)[:_MOST_CHECKED]:
        holds, own = np.array([string in text for text in texts]), labels == label
        inside, outside, size = int(holds[own].sum()), int(holds[~own].sum()), int(own.sum())
        if _gives_away(inside / size, inside, outside, len(texts) - size):
            found.append(Giveaway(string, label, inside, size, outside))
    return sorted(found, key=lambda one: -one.inside / one.class_size)


def _gives_away(coverage: float, inside: int, outside: int, others: int) -> bool:
    # The rate outside must be low too, or any common word would pass for a very large class.
    rare_outside = others > 0 and outside / others <= (1 - _PRECISION) * coverage
    precise = inside >= _PRECISION * (inside + outside)
    return coverage >= _COVERAGE and inside >= _LEAST_TEXTS and precise and rare_outside


def _candidates(texts: list[str], labels: np.ndarray) -> list[tuple[str, str]]:
    rows_of = pd.Series(labels, dtype=object).groupby(labels).indices
    size = max(2 * _LEAST_TEXTS, min(_SAMPLE_PER_CLASS, _SAMPLE_TEXTS // len(rows_of)))
    random = np.random.default_rng(0)
    samples = {
        str(label): [_ends(texts[row]) for row in random.permutation(rows)[:size]]
        for label, rows in rows_of.items()
    }
    everywhere: Counter[str] = Counter()
    frequent = {}
    for label, sample in samples.items():
        counts = Counter(seed for text in sample for seed in _seeds(text))
        everywhere.update(counts)
        # A little below the mark, since a sample may understate.
        least = max(_LEAST_TEXTS, 0.8 * _COVERAGE * len(sample))
        frequent[label] = {seed: count for seed, count in counts.items() if count >= least}
    ranked = []
    for label, seeds in frequent.items():
        own = [seed for seed, count in seeds.items() if count >= 0.9 * everywhere[seed]]
        strings: list[str] = []
        for seed in sorted(own, key=lambda seed: (-seeds[seed], len(seed), seed)):
            if len(strings) < _MOST_PER_CLASS and not any(_overlap(seed, s) for s in strings):
                strings.append(_grown(seed, samples[label]))
                ranked.append((-seeds[seed] / len(samples[label]), strings[-1], label))
    return [(string, label) for _, string, label in sorted(ranked)]


def _ends(text: str) -> str:
    if len(text) <= 2 * _END_CHARACTERS:
        return text
    return f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"


def _seeds(text: str) -> set[str]:
    return {text[at : at + n] for n in _SEED_LENGTHS for at in range(len(text) - n + 1)}


def _overlap(seed: str, string: str) -> bool:
    return seed[: (len(seed) + 1) // 2] in string or seed[len(seed) // 2 :] in string


def _grown(seed: str, sample: list[str]) -> str:
    """The seed, with the characters on either side of it that nearly always come along."""
    least = 0.9 * sum(seed in text for text in sample)
    string = seed
    while len(string) < _LONGEST:
        longer: Counter[str] = Counter()
        for text in sample:
            if (start := text.find(string)) >= 0:
                end = start + len(string)
                longer.update(
                    sorted({text[max(0, start - 1) : end], text[start : end + 1]} - {string})
                )
        if not longer or max(longer.values()) < least:
            break
        string = longer.most_common(1)[0][0]
    return string.strip()
