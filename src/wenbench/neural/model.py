"""A network with its vocabulary and recipe, behind the protocol that every model follows."""

import logging
from collections import defaultdict
from dataclasses import fields
from typing import Any, Self

import numpy as np
import pandas as pd
import torch

from wenbench.data.dataset import Inputs
from wenbench.errors import Unsuited, UserError
from wenbench.features.sequences import FIRST_TERM, Sequences
from wenbench.features.vectors import read_vectors, vectors_file
from wenbench.models.base import FitContext, Labelled, Reason, State
from wenbench.neural.bigrams import bigram_branch, bigram_features
from wenbench.neural.branches import Branches
from wenbench.neural.device import resolve_device
from wenbench.neural.network import ConvNetwork, Network
from wenbench.neural.networks import find_network
from wenbench.neural.recipe import Recipe
from wenbench.neural.settings import check_settings
from wenbench.neural.training import Examples, Trainer, seeded

log = logging.getLogger(__name__)


class NetworkModel:
    """`settings` are the fields of `Recipe` and the keyword arguments of the network."""

    features_type: Any = Sequences
    features_choices = "chars, words or ngram_ids"

    def __init__(
        self,
        network: str,
        features: Any,
        bigrams: bool = False,
        vectors: str | None = None,
        **settings: Any,
    ) -> None:
        check_settings(settings | {"bigrams": bigrams})
        if not isinstance(features, self.features_type):
            raise Unsuited(
                f"{network} can't read these features. Use features={self.features_choices}."
            )
        self.network = network
        self.network_type = self._find(network)
        if issubclass(self.network_type, ConvNetwork):
            if features.longest > 1:
                raise Unsuited(f"{network} reads single tokens. Use features=chars or words.")
        elif vectors is not None:
            raise UserError(f"{network} takes no pretrained vectors. Set model.vectors=null.")
        self.vectors = None if vectors is None else vectors_file(vectors)
        # One for each branch.
        self.features = [features]
        if bigrams:
            self.features.append(bigram_features(features.tokenizer, features.max_length))
        in_recipe = {field.name for field in fields(Recipe)} & settings.keys()
        self.recipe = Recipe(**{key: settings.pop(key) for key in in_recipe})
        self.shape = settings

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        texts, held_out = self._texts(train.inputs), self._texts(valid.inputs)
        context.device = resolve_device(context.device)
        tokenizer = self.features[0].tokenizer
        saved_before = tokenizer.saved_seconds
        with context.timing("features"):
            learning = Examples(
                [each.fit_transform(texts) for each in self.features], train.targets
            )
            choosing = Examples([each.transform(held_out) for each in self.features], valid.targets)
        context.seconds["features"] += tokenizer.saved_seconds - saved_before
        with context.timing("fit"), seeded(context.seed):
            self.branches_ = self._start(context).to(context.device)
            trainer = Trainer(self.branches_, self.recipe, learning, choosing)
            trainer.fit(context, [self.network, self.shape])

    def scores(self, inputs: Inputs) -> np.ndarray:
        texts = self._texts(inputs)
        return self.branches_.scores([each.transform(texts) for each in self.features])

    @torch.no_grad()
    def explain(self, inputs: Inputs, targets: np.ndarray, top: int) -> list[list[Reason]]:
        texts = self._texts(inputs)
        totals: list[dict[str, float]] = [defaultdict(float) for _ in texts]
        for network, features in zip(self.branches_.networks, self.features, strict=True):
            sequences = features.transform(texts)
            for row, (text, target) in enumerate(zip(texts, targets.tolist(), strict=True)):
                ids = torch.tensor(sequences.padded(np.array([row])), device=self.branches_.device)
                for name, share in network.reasons(text, features, ids, target):
                    totals[row][name] += share
        ranked = (sorted(each.items(), key=lambda reason: -reason[1]) for each in totals)
        return [[reason for reason in reasons[:top] if reason[1] > 0] for reasons in ranked]

    @torch.no_grad()
    def top_terms(self, top: int) -> list[list[Reason]]:
        for network, features in zip(self.branches_.networks, self.features, strict=True):
            if (columns := network.term_scores()) is not None:
                best = (
                    each[FIRST_TERM:].topk(min(top, len(each) - FIRST_TERM)) for each in columns
                )
                return [
                    list(
                        zip(
                            features.names(ids.cpu().numpy() + FIRST_TERM),
                            values.tolist(),
                            strict=True,
                        )
                    )
                    for values, ids in best
                ]
        return []

    def state(self) -> State:
        weights = self.branches_.state_dict()
        return {
            "network": self.network,
            "shape": self.shape,
            "classes": self.branches_.classes,
            "features": [each.state() for each in self.features],
            "weights": {name: each.cpu().numpy() for name, each in weights.items()},
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The model on the CPU, wherever it was trained."""
        main, *others = state["features"]
        model = cls.__new__(cls)
        model.network, model.shape = state["network"], state["shape"]
        check_settings(model.shape)
        model.network_type = model._find(model.network)
        model.features = [cls.features_type.from_state(main), *map(Sequences.from_state, others)]
        with seeded(0):
            model.branches_ = model._build(state["classes"]).eval()
        weights = {name: torch.tensor(each) for name, each in state["weights"].items()}
        try:
            model.branches_.load_state_dict(weights, assign=True)
        except RuntimeError as error:
            raise UserError("The saved weights don't fit their network. Train it again.") from error
        return model

    def _find(self, network: str) -> type[Network]:
        return find_network(network)

    def _build(self, classes: int) -> Branches:
        main, *others = self.features
        try:
            network = self.network_type(main.size, classes, **self.shape)
        except TypeError as error:
            raise UserError(f"The settings don't fit {self.network}: {error}.") from error
        return Branches([network, *(bigram_branch(each.size, classes) for each in others)], classes)

    def _start(self, context: FitContext) -> Branches:
        """The network as training finds it: random, but for what is pretrained."""
        if self.vectors is None:
            return self._build(len(context.labels))
        tokens = self.features[0].index.tokens
        numbers = {token: number for number, token in enumerate(tokens, FIRST_TERM)}
        words, vectors = read_vectors(self.vectors, numbers)
        if not words:
            raise UserError(
                f"{self.vectors} has no vector for any training token.\n"
                "Use features=chars with character vectors, and features=words with word vectors."
            )
        log.info("Pretrained vectors cover %d of %d tokens.", len(words), len(tokens))
        context.chosen["pretrained_tokens"] = len(words)
        self.shape["embedding"] = vectors.shape[1]
        branches = self._build(len(context.labels))
        network = branches.networks[0]
        assert isinstance(network, ConvNetwork)
        network.encoder.set_vectors([numbers[word] for word in words], torch.from_numpy(vectors))
        return branches

    def _texts(self, inputs: Inputs) -> list[str]:
        if isinstance(inputs, pd.DataFrame):
            raise Unsuited(f"{self.network} reads text, and this data is a table. Try model=svm.")
        return inputs
