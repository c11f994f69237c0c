"""The names under which parts are saved. Loading imports only what this table lists."""

from importlib import import_module
from typing import Any

from wenbench.core.errors import UserError
from wenbench.core.storage import State
from wenbench.models.base import Model

# The names on the left are part of the saved format. The classes may move.
KINDS = {
    "classical": "wenbench.models.classical.ClassicalModel",
    "one_class": "wenbench.models.one_class.OneClassModel",
    "majority": "wenbench.models.baselines.Majority",
    "weighted_sum": "wenbench.models.baselines.WeightedSum",
    "ensemble": "wenbench.models.ensemble.Ensemble",
    "svm_bert": "wenbench.models.svm_bert.SvmBert",
    "distilled": "wenbench.models.distilled.Distilled",
    "pipeline": "wenbench.models.pipeline.PipelineModel",
    "network": "wenbench.neural.model.NetworkModel",
    "bert": "wenbench.neural.bert.BertModel",
    "term_counter": "wenbench.features.counting.counts.TermCounter",
    "term_weighter": "wenbench.features.counting.weights.TermWeighter",
    "averaged_vectors": "wenbench.features.averaged.AveragedVectors",
    "embeddings": "wenbench.neural.frozen.embeddings.Embeddings",
    "unit_standardizer": "wenbench.features.scaling.UnitStandardizer",
    "table_encoder": "wenbench.features.tables.TableEncoder",
    "standardizer": "wenbench.features.scaling.Standardizer",
    "linear_head": "wenbench.models.heads.linear.LinearHead",
    "sparse_linear_head": "wenbench.models.heads.linear.SparseLinearHead",
    "tree_head": "wenbench.models.heads.trees.TreeHead",
    "distance_head": "wenbench.models.heads.neighbours.DistanceHead",
    "kernel_head": "wenbench.models.heads.kernels.KernelHead",
    "neighbour_head": "wenbench.models.heads.neighbours.NeighbourHead",
    "stock_head": "wenbench.models.heads.stock.StockHead",
}
_NAMES = {path: kind for kind, path in KINDS.items()}


def check_savable(model: Model) -> None:
    _kind(model)
    model.check_savable()


def pack(part: Any) -> State:
    return {"kind": _kind(part), "state": part.state()}


def unpack(packed: State) -> Any:
    module, _, name = KINDS[packed["kind"]].rpartition(".")
    return getattr(import_module(module), name).from_state(packed["state"])


def _kind(part: Any) -> str:
    path = f"{type(part).__module__}.{type(part).__name__}"
    if path not in _NAMES:
        raise UserError(f"{path} can't be saved. Write it as a network or an estimator instead.")
    return _NAMES[path]
