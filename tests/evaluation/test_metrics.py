import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from wenbench.evaluation.metrics import NO_BETTER_THAN_MAJORITY, ONE_CLASS, score, warning_flags

LABELS = ["体育", "财经", "NA", "001"]
rows = st.tuples(st.sampled_from([*LABELS, "unseen"]), st.sampled_from(LABELS))


@pytest.mark.filterwarnings("ignore")
@given(st.lists(rows, min_size=1, max_size=30))
def test_agrees_with_scikit_learn(pairs):
    true, predicted = map(list, zip(*pairs, strict=True))
    expected = {
        "accuracy": reference.accuracy_score(true, predicted),
        "kappa": np.nan_to_num(reference.cohen_kappa_score(true, predicted)),
        "mcc": reference.matthews_corrcoef(true, predicted),
    }
    for average in ("macro", "weighted"):
        values = reference.precision_recall_fscore_support(true, predicted, average=average)
        for name, value in zip(("precision", "recall", "f1"), values, strict=False):
            expected[f"{average}_{name}"] = value
    metrics = score(true, predicted, LABELS)
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)
    names = metrics["confusion"]["labels"]
    matrix = reference.confusion_matrix(true, predicted, labels=names)
    assert metrics["confusion"]["matrix"] == matrix.tolist()
    report = reference.classification_report(true, predicted, output_dict=True)
    for label, ours in metrics["per_class"].items():
        assert list(ours.values()) == pytest.approx(list(report[label].values()))


def test_a_label_that_training_lacks_is_an_error():
    metrics = score(["a", "b", "c", "new"], ["a", "b", "c", "a"], ["a", "b", "c"])
    assert metrics["accuracy"] == 0.75
    assert metrics["per_class"]["new"]["recall"] == 0


def test_binary_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    true = rng.choice(["M", "I"], 200)
    scores = np.round((true == "I") + rng.normal(size=200))
    predicted = np.where(scores > 0, "I", "M")
    metrics = score(true, predicted, ["I", "M"], "I", scores)
    sensitivity, specificity = reference.recall_score(true, predicted, average=None)
    assert metrics["sensitivity"] == pytest.approx(sensitivity)
    assert metrics["specificity"] == pytest.approx(specificity)
    assert metrics["gap"] == pytest.approx(abs(sensitivity - specificity))
    assert metrics["roc_auc"] == pytest.approx(reference.roc_auc_score(true == "I", scores))


def test_a_side_that_the_rows_lack_has_no_rate():
    metrics = score(["M", "M"], ["M", "I"], ["I", "M"], "M", np.array([1.0, 0.0]))
    assert (metrics["sensitivity"], metrics["specificity"], metrics["roc_auc"]) == (0.5, None, None)


def test_useless_models_are_flagged():
    def flags(predicted):
        return warning_flags(score(list("aaab"), list(predicted), ["a", "b"]), 0.75)

    assert flags("aaaa") == [ONE_CLASS, NO_BETTER_THAN_MAJORITY]
    assert flags("aabb") == [NO_BETTER_THAN_MAJORITY]
    assert flags("aaab") == []
