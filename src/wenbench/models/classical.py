"""Features and a scikit-learn estimator, behind the protocol that every model follows."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from wenbench.core.errors import Unsuited, UserError
from wenbench.core.parallel import Backend, thread_count
from wenbench.core.storage import State
from wenbench.core.translation import N_
from wenbench.data.dataset import Inputs
from wenbench.features.averaged import AveragedVectors
from wenbench.features.scaling import Standardizer
from wenbench.features.stage import Encoder, Features, Matrix, PretrainedEncoder, Refiner
from wenbench.features.tables import TableEncoder
from wenbench.features.terms import Terms
from wenbench.models import explanations
from wenbench.models.base import FitContext, Labelled, Model, Reason, numbered_weights
from wenbench.models.estimators.base import Estimator
from wenbench.models.heads.linear import LinearHead
from wenbench.models.heads.stock import Head
from wenbench.models.kinds import pack, unpack
from wenbench.models.search import Search, Settings, Trial, combinations, evaluate, held_out_scores

_FOLDS_WITHOUT_VALIDATION = 3
# More validation rows than this cost time and memory, and hardly change the choice.
_ROWS_TO_CHOOSE_BY = 20_000


class ClassicalModel(Model):
    """`settings` are the estimator's parameters, and one given as a list is searched.

    When `search.grid` is on, `grid` takes the place of those that are not lists already.
    """

    encoder: Encoder
    refiner: Refiner
    head: Head
    strongest: list[list[Reason]]

    def __init__(
        self,
        estimator: Any,
        features: Features,
        search: Search | None = None,
        grid: Settings | None = None,
        **settings: Any,
    ) -> None:
        if not isinstance(features, Features):
            raise Unsuited("These features are for the networks. Use features=tfidf.")
        self.features = features
        self.search = search or Search()
        usable = {k: v for k, v in (grid or {}).items() if not isinstance(settings.get(k), list)}
        if self.search.grid and usable:
            settings |= usable
            self._unread = {*usable, *(f"grid.{key}" for key in grid or {} if key not in usable)}
        else:
            self._unread = {"grid"} if usable else {"grid", "search.grid"}
        self._ignored_by_fit: set[str] | None = None
        self.candidates = combinations(settings, "model")
        self.estimator = _as_estimator(estimator)
        try:
            for candidate in self.candidates:
                self.estimator.set_params(**settings | candidate).check()
        except ValueError as error:
            raise UserError(str(error)) from error
        self.approximate = bool(self.estimator.approximate)
        self.has_margin = self.estimator.has_margin
        refiner: Any = features.stages(0)[1]
        self.refinings = combinations(asdict(refiner), "features")
        for refining in self.refinings:
            replace(refiner, **refining).check()

    def skip_reason(self, inputs: Inputs, labels: list[str]) -> str | None:
        counts = isinstance(inputs, list) and isinstance(self.features, Terms)
        if self.estimator.needs_counts and not counts:
            return N_("This model needs counts of terms, so it can't take a table or vectors.")
        return None

    def ignored_settings(self, inputs: Inputs, labels: list[str]) -> set[str]:
        by_estimator = self._ignored_by_fit
        if by_estimator is None:
            by_estimator = self._ignored_by_all(deepcopy(self.estimator), labels)
        ignored, refinings, on_cpu = self._unread | by_estimator, 1, True
        if isinstance(inputs, pd.DataFrame):
            ignored.add("features")
        else:
            refinings = len(self.refinings)
            if isinstance(self.features, Terms | AveragedVectors):
                ignored |= {f"features.{key}" for key in self.features.ignored_settings()}
            else:
                on_cpu = False
        if refinings * len(self.candidates) == 1:
            ignored |= {"search.folds", "search.metric"}
        return {f"model.{key}" for key in ignored} | ({"device"} if on_cpu else set())

    def folds_backend(self, device: str) -> Backend | None:
        on_one_core = isinstance(self.features, Terms | AveragedVectors)
        return "threads" if self.estimator.thread_safe and on_one_core else None

    def check_savable(self) -> None:
        self.estimator.check_savable()

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        self.fit_with_folds(train, valid, context, [])

    def fit_with_folds(
        self, train: Labelled, valid: Labelled, context: FitContext, folds: Sequence[np.ndarray]
    ) -> np.ndarray:
        """`fit`, and give the out-of-fold scores [row, label] of these rows of `train`."""
        self.encoder, refiner, estimator = self._parts_for(train, context)
        with context.timing("features"):
            encoded = self.encoder.fit_transform(train.inputs, train.targets)
        if isinstance(self.encoder, PretrainedEncoder):
            context.chosen["pretrained"] = self.encoder.pretrained
            context.say(f"Encoder: {self.encoder.pretrained}")
            context.use_device(self.encoder.device)
        else:
            context.use_device("cpu")
        refining, setting = self._choose(refiner, estimator, encoded, train, valid, context)
        estimator.set_params(**setting)
        with context.timing("fit"):
            trials = _trials(encoded, train, folds)
            scores = held_out_scores(
                replace(refiner, **refining), estimator, trials, len(context.labels)
            )
        with context.timing("features"):
            self.refiner = replace(refiner, **refining)
            matrix = self.refiner.fit_transform(encoded, train.targets, in_place=True)
            del encoded
        context.chosen["n_features"] = matrix.shape[1]
        with context.timing("fit"):
            self.head = estimator.with_groups(train.groups).fit(matrix, train.targets).head()
        self._ignored_by_fit = self._ignored_by_all(estimator, context.labels)
        self.strongest = []
        if isinstance(self.head, LinearHead):
            self.strongest = explanations.strongest_features(
                self.head, matrix, train.targets, self._names
            )
        return scores

    def scores(self, inputs: Inputs) -> np.ndarray:
        return self.head.scores(self._matrix(inputs))

    def explain(self, inputs: Inputs, targets: np.ndarray, top: int) -> list[list[Reason]]:
        if not isinstance(self.head, LinearHead):
            return super().explain(inputs, targets, top)
        matrix = self._matrix(inputs)
        return explanations.contributions(self.head, matrix, targets, self._names, top)

    def top_terms(self, top: int) -> list[list[Reason]]:
        return [reasons[:top] for reasons in self.strongest]

    def state(self) -> State:
        parts = {name: pack(getattr(self, name)) for name in ("encoder", "refiner", "head")}
        return {**parts, "strongest": self.strongest}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls.__new__(cls)
        model.encoder, model.refiner = unpack(state["encoder"]), unpack(state["refiner"])
        model.head = unpack(state["head"])
        model.strongest = [[(term, amount) for term, amount in row] for row in state["strongest"]]
        return model

    def _ignored_by_all(self, estimator: Any, labels: list[str]) -> set[str]:
        each = (estimator.set_params(**c).ignored_settings(len(labels)) for c in self.candidates)
        return set.intersection(*each)

    def _matrix(self, inputs: Inputs) -> Matrix:
        return self.refiner.transform(self.encoder.transform(inputs))

    def _names(self, columns: np.ndarray) -> list[str]:
        return self.encoder.names(self.refiner.sources[columns])

    def _parts_for(self, train: Labelled, context: FitContext) -> tuple[Encoder, Any, Any]:
        estimator = deepcopy(self.estimator)
        encoder, refiner = self.features.stages(context.seed)
        if isinstance(train.inputs, pd.DataFrame):
            encoder, refiner = TableEncoder(), Standardizer()
        estimator.check_memory(train.targets)
        parameters = estimator.get_params()
        if "random_state" in parameters:
            estimator.set_params(random_state=context.seed)
        if isinstance(weights := parameters.get("class_weight"), dict):
            estimator.set_params(class_weight=numbered_weights(weights, context.labels))
        if parameters.get("n_jobs") == -1:
            estimator.set_params(n_jobs=thread_count())
        return encoder, refiner, estimator

    def _choose(
        self,
        refiner: Any,
        estimator: Any,
        encoded: Matrix,
        train: Labelled,
        valid: Labelled,
        context: FitContext,
    ) -> tuple[Settings, Settings]:
        refinings = combinations(asdict(refiner), "features")
        if len(refinings) * len(self.candidates) == 1:
            return refinings[0], self.candidates[0]
        if context.fixed:
            refining, setting = (
                {k: context.fixed[k] for k in each[0]} for each in (refinings, self.candidates)
            )
            context.chosen |= refining | setting
            return refining, setting
        if len(np.unique(train.targets)) == 1:
            raise UserError(
                "With one class, a search would favour accepting everything. Sweep with -m."
            )
        if self.search.folds or not len(valid.targets):
            folds = self.search.folds or _FOLDS_WITHOUT_VALIDATION
            trials = _trials(encoded, train, train.folds(folds, context.seed))
        else:
            if (count := len(valid.targets)) > _ROWS_TO_CHOOSE_BY:
                drawn = np.random.default_rng(0).choice(count, _ROWS_TO_CHOOSE_BY, replace=False)
                valid = valid.take(drawn)
            with context.timing("features"):
                held_out = self.encoder.transform_held_out(valid.inputs)
            trials = iter([Trial(encoded, train.targets, held_out, valid.targets, train.groups)])
        with context.timing("fit"):
            metric = self.search.metric
            scores = evaluate(refiner, refinings, estimator, self.candidates, trials, metric)
        for step, value in enumerate(scores.flat, 1):
            context.record(f"search/{metric}", step, float(value))
        row, column = np.unravel_index(scores.argmax(), scores.shape)
        context.chosen |= refinings[row] | self.candidates[column]
        return refinings[row], self.candidates[column]


def _as_estimator(estimator: Any) -> Estimator:
    if isinstance(estimator, Estimator):
        return estimator
    from wenbench.models.estimators.stock import Stock

    return Stock(estimator)


def _trials(encoded: Matrix, train: Labelled, folds: Sequence[np.ndarray]) -> Iterator[Trial]:
    for held_out in folds:
        rest = np.delete(np.arange(len(train.targets)), held_out)
        groups = None if train.groups is None else train.groups[rest]
        judge = encoded[held_out], train.targets[held_out]
        yield Trial(encoded[rest], train.targets[rest], *judge, groups)
