"""What is saved of trees and neighbours answers as scikit-learn does, without its objects."""

import sys

import numpy as np
import pytest
import skops.io
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier, _tree

from wenbench.core import storage
from wenbench.models.estimators.neighbours import Neighbours
from wenbench.models.estimators.stock import Stock
from wenbench.models.heads.neighbours import scores_from_shares
from wenbench.models.kinds import pack, unpack

TREES = [
    DecisionTreeClassifier(min_samples_split=5, class_weight="balanced"),
    DecisionTreeClassifier(max_leaf_nodes=9),
    DecisionTreeClassifier(min_samples_split=999),
    RandomForestClassifier(4, min_samples_split=5),
    ExtraTreesClassifier(3),
]


@pytest.fixture(params=["this scikit-learn", "another"])
def reopen(request, tmp_path, monkeypatch):
    def save_and_load(packed):
        storage.write_state(tmp_path, packed)
        monkeypatch.setitem(sys.modules, "skops.io", None)
        if request.param == "another":
            monkeypatch.delattr(_tree, "NODE_DTYPE")
        return unpack(storage.read_state(tmp_path))

    return save_and_load


@pytest.mark.parametrize("estimator", TREES, ids=repr)
def test_saved_trees_answer_as_scikit_learns(problem, estimator, reopen):
    X, y, new, _ = problem
    head = Stock(estimator.set_params(random_state=0)).fit(X, y).head()
    wanted = scores_from_shares(estimator.predict_proba(new))
    loaded = reopen(pack(head))
    np.testing.assert_array_equal(loaded.scores(new), wanted)
    assert loaded.scores(new[:0]).shape == (0, wanted.shape[1])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_saved_neighbours_answer_as_scikit_learns(problem, metric, reopen):
    X, y, new, _ = problem
    reference = KNeighborsClassifier(5, weights="distance", metric=metric, algorithm="brute")
    wanted = scores_from_shares(reference.fit(X, y).predict_proba(new))
    loaded = reopen(pack(Neighbours(n_neighbors=5, metric=metric).fit(X, y).head()))
    np.testing.assert_array_equal(loaded.scores(new), wanted)
    assert loaded.scores(new[:0]).shape == (0, wanted.shape[1])


@pytest.mark.parametrize("estimator", [TREES[0], TREES[3], KNeighborsClassifier(p=1)], ids=repr)
def test_what_format_1_holds_opens_without_skops(problem, estimator, reopen):
    X, y, new, _ = problem
    wanted = scores_from_shares(estimator.fit(X, y).predict_proba(new))
    archive = np.frombuffer(skops.io.dumps(estimator), np.uint8)
    loaded = reopen({"kind": "stock_head", "state": {"skops": archive}})
    np.testing.assert_array_equal(loaded.scores(new), wanted)


@pytest.mark.parametrize(("field", "value"), [("right_child", 0), ("feature", 10**8)])
def test_nodes_that_point_astray_are_refused(problem, field, value):
    X, y, new, _ = problem
    packed = pack(Stock(DecisionTreeClassifier()).fit(X, y).head())
    packed["state"]["trees"][0]["nodes"][field][0] = value
    with pytest.raises(ValueError, match="tree"):
        unpack(packed).scores(new)
