"""The wrong answers that a model was surest of. Many turn out to be wrong labels."""

import pandas as pd

from wenbench.reporting.text import one_line
from wenbench.results import Result


def confident_mistakes(result: Result, predictions: pd.DataFrame, count: int) -> pd.DataFrame:
    """A table of strings, ready to show."""
    wrong = predictions[predictions["label"] != predictions["predicted"]]
    surest = wrong.sort_values("confidence", ascending=False, kind="stable")
    surest = surest.drop_duplicates(["group", "label"]).head(count)
    calibrated = "calibration_error" in result["metrics"]["test"]
    return pd.DataFrame(
        {
            "text": [one_line(text, 160) for text in surest["text"]],
            "label": list(map(one_line, surest["label"])),
            "predicted": list(map(one_line, surest["predicted"])),
            "probability" if calibrated else "distance": [f"{n:.3f}" for n in surest["confidence"]],
            "place": list(map(one_line, surest["place"])),
        }
    )
