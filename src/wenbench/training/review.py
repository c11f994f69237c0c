"""For a yes-or-no decision that people will check: every row's margin, and what was weighed."""

import logging
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from wenbench.core.csv_files import write_csv
from wenbench.core.wording import listed
from wenbench.data.dataset import Dataset, Split
from wenbench.inference.classifier import Classifier
from wenbench.results import RANKING_FILE, WEIGHTS_FILE

log = logging.getLogger(__name__)

# Solvers stop a little short of the margin itself.
_TOLERANCE = 1e-3


def write_review(
    folder: Path, classifier: Classifier, dataset: Dataset, split: Split, held_out: pd.DataFrame
) -> None:
    if len(classifier.labels) != 2:
        log.warning("review=true is for two classes, so no ranking was written.")
        return
    ranking = _ranking(classifier, dataset, split, held_out)
    write_csv(folder / RANKING_FILE, ranking)
    log.info("All rows, ranked by margin: %s", folder / RANKING_FILE)
    if "borderline" in ranking:
        doubtful = ranking[ranking["borderline"] & (ranking["part"] != "train")]
        closest = doubtful.sort_values("margin", key=abs)["place"].tolist()
        log.info("Support vectors: %d", ranking["support_vector"].sum())
        log.info("Held-out rows inside the margin: %d. %s", len(closest), listed(closest))
    if classifier.schema.is_table and (by_label := classifier.model.top_terms(sys.maxsize)):
        weights = by_label[classifier.labels.index(str(classifier.task.positive))]
        write_csv(folder / WEIGHTS_FILE, pd.DataFrame(weights, columns=["feature", "weight"]))
        heaviest = ", ".join(f"{name} {weight:.2f}" for name, weight in weights[:5])
        log.info("Weights, all in weights.csv: %s", heaviest)


def _ranking(
    classifier: Classifier, dataset: Dataset, split: Split, held_out: pd.DataFrame
) -> pd.DataFrame:
    """A row that was tested, as all are with folds, shows the answer that it got there."""
    part = np.full(len(dataset), "left out", dtype=object)
    part[split.train], part[split.valid], part[held_out["row"]] = "train", "valid", "test"
    labels = classifier.task.truth(dataset.labels)
    answers = pd.DataFrame(classifier.answers(classifier.model.scores(dataset.inputs)))
    on_own_side = answers["margin"].where(labels == classifier.task.positive, -answers["margin"])
    answers.update(held_out.set_index("row"))
    rows = pd.DataFrame({"place": list(dataset.places), "part": part, "label": labels}).join(
        answers
    )
    if classifier.model.has_margin:
        rows["support_vector"] = rows.index.isin(split.train) & (on_own_side <= 1 + _TOLERANCE)
        rows["borderline"] = rows["margin"].abs() < 1 - _TOLERANCE
    rows = rows.sort_values("margin", ascending=False, kind="stable", ignore_index=True).round(6)
    rows.insert(0, "rank", rows.index + 1)
    return rows
