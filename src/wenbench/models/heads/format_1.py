"""Trees, forests and neighbours that format 1 holds in skops' archives, read as plain arrays.

skops itself would rebuild scikit-learn's objects, which change from one version to the next.
"""

import json
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy import sparse

from wenbench.models.heads.neighbours import DistanceHead
from wenbench.models.heads.trees import TREE_CLASSES, Tree, TreeHead


def plain_head(packed: bytes) -> TreeHead | DistanceHead | None:
    """None for any other estimator."""
    archive = ZipFile(BytesIO(packed))
    estimator = json.loads(archive.read("schema.json"))

    def read(node: Any) -> Any:
        if "file" not in node:
            return json.loads(node["content"])
        file = BytesIO(archive.read(node["file"]))
        return sparse.load_npz(file) if node["type"] == "scipy" else np.load(file)

    def tree(member: Any) -> Tree:
        arrays = _attributes(_attributes(member)["tree_"])
        return Tree.of(read(arrays["nodes"]), read(arrays["values"]))

    name = estimator["__class__"] if estimator["__module__"].startswith("sklearn.") else None
    if name in TREE_CLASSES:
        forest = _attributes(estimator).get("estimators_")
        return TreeHead(list(map(tree, forest["content"] if forest else [estimator])))
    if name == "KNeighborsClassifier":
        saved = _attributes(estimator)
        settings = {key: saved[key] for key in ("n_neighbors", "weights", "metric", "p")}
        settings["algorithm"] = saved["_fit_method"]
        settings["metric_params"] = saved["metric_params"]
        if all(node.get("is_json") for node in settings.values()):
            plain = {key: read(node) for key, node in settings.items()}
            return DistanceHead(read(saved["_fit_X"]), read(saved["_y"]), plain)
    return None


def _attributes(node: Any) -> dict[str, Any]:
    return node["content"]["content"]
