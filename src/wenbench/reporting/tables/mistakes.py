"""The wrong answers that a model was surest of. Many turn out to be wrong labels."""

import pandas as pd

from wenbench.core.translation import _
from wenbench.core.wording import one_line
from wenbench.reporting.tables.summary import Table
from wenbench.results import Result


def confident_mistakes(result: Result, predictions: pd.DataFrame, count: int) -> Table:
    wrong = predictions[predictions["label"] != predictions["predicted"]]
    surest = wrong.sort_values("confidence", ascending=False, kind="stable")
    surest = surest.drop_duplicates(["group", "label"]).head(count)
    calibrated = "calibration_error" in result["metrics"]["test"]
    measure = _("probability") if calibrated else _("distance")
    header = [_("text"), _("label"), _("predicted"), measure, _("place")]
    rows = surest[["text", "label", "predicted", "confidence", "place"]].itertuples(index=False)
    return header, [
        [one_line(text, 160), one_line(label), one_line(answer), f"{sure:.3f}", one_line(place)]
        for text, label, answer, sure, place in rows
    ]
