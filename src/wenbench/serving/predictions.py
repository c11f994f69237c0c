"""From a request's texts or rows to the answers that `wenbench predict` gives."""

from functools import cache
from typing import Any, cast

import numpy as np
import pandas as pd

from wenbench.core.errors import UserError
from wenbench.data.cells.names import Column
from wenbench.data.columns.schema import Schema
from wenbench.data.dataset import Inputs
from wenbench.evaluation.coverage import DECIMALS
from wenbench.inference.classifier import Classifier
from wenbench.serving.messages import Prediction


def predictions(
    classifier: Classifier, texts: list[Any], explain: bool, threshold: float | None
) -> list[Prediction]:
    """One for each text or row, in order."""
    if not texts:
        return []
    inputs = _inputs(texts, classifier.schema)
    scores = classifier.scores(inputs)
    answers = classifier.answers(scores, threshold=threshold)
    fields: dict[str, list[Any]] = {
        "label": answers["predicted"].tolist(),
        "probability": [None] * len(texts),
    }
    kind = "probability" if classifier.calibrated else "distance"
    fields[kind] = _numbers(answers["confidence"].astype(float).round(DECIMALS))
    if "predicted_score" in answers:
        fields["score"] = _numbers(answers["predicted_score"])
    if explain:
        fields["explanation"] = [
            [{"term": term, "weight": float(f"{weight:.3g}")} for term, weight in reasons]
            for reasons in classifier.reasons(inputs, scores)
        ]
    rows = zip(*fields.values(), strict=True)
    return cast(list[Prediction], [dict(zip(fields, row, strict=True)) for row in rows])


def example(schema: Schema) -> str | dict[str, None]:
    """An input that any model with this schema takes."""
    return dict.fromkeys(map(str, schema.input_columns)) if schema.is_table else "文本 text"


def _inputs(texts: list[Any], schema: Schema) -> Inputs:
    if not isinstance(texts[0], dict):
        return schema.prepare(texts)

    @cache
    def keys_by_column(*keys: Column) -> dict[Column, Column]:
        found = schema.find_columns(list(keys))
        schema.require_inputs(found, list(keys))
        return found

    # Row by row, or else a key that is misspelt in one of them would pass for a missing value.
    rows = []
    for number, row in enumerate(texts):
        try:
            rows.append({column: row[key] for column, key in keys_by_column(*row).items()})
        except UserError as error:
            raise UserError(f"row {number}: {error}") from None
    return schema.prepare(pd.DataFrame(rows, dtype=object))


def _numbers(values: np.ndarray) -> list[float | None]:
    """JSON has no NaN."""
    return np.where(np.isfinite(values), values, np.array(None)).tolist()
