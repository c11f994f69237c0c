"""A network with its vocabulary and recipe, behind the protocol that every model follows.

PyTorch is imported only once there is work for it, so that a bad setting is refused at once.
"""

from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from wenbench.core.errors import Unsuited, UserError
from wenbench.core.own_code import is_own, is_same_elsewhere, require_trust
from wenbench.core.parallel import Backend
from wenbench.core.storage import State
from wenbench.core.translation import N_
from wenbench.data.dataset import Inputs
from wenbench.features.ragged import FIRST_TERM
from wenbench.features.sequences import Sequences
from wenbench.features.vectors import read_vectors, vectors_file
from wenbench.models.base import FitContext, Labelled, Model, Reason
from wenbench.neural.loop.recipe import FEWEST_TO_CHOOSE_BY, Recipe
from wenbench.neural.networks import find_network
from wenbench.neural.settings import SEQUENCE_NETWORKS, check_settings

if TYPE_CHECKING:
    from wenbench.neural.branches import Branches
    from wenbench.neural.network import Network

_MOST_BIGRAMS = 1_000_000


class NetworkModel(Model):
    """`network` is a file's name in networks/, or a user's class such as `my_thesis.GatedCNN`.
    `settings` are the fields of `Recipe` and the keyword arguments of the network.
    """

    features_type: Any = Sequences
    features_choices = "chars or features=words"

    def __init__(
        self,
        network: str,
        features: Any,
        bigrams: bool = False,
        vectors: str | None = None,
        **settings: Any,
    ) -> None:
        check_settings(network, settings | {"bigrams": bigrams})
        in_recipe = {field.name for field in fields(Recipe)} & settings.keys()
        self.recipe = Recipe(**{key: settings.pop(key) for key in in_recipe})
        offered = set(settings)
        if is_own(network):
            from wenbench.neural.own_networks import settings_taken, try_out

            settings = settings_taken(network, settings)
            try_out(network, settings)
        in_order = "widths" in settings or network in SEQUENCE_NETWORKS
        if not isinstance(features, self.features_type) or (in_order and features.longest > 1):
            raise Unsuited(
                f"{network} can't read these features. Use features={self.features_choices}."
            )
        self.network = network
        self.vectors = None if vectors is None else vectors_file(vectors)
        self.features = [features]  # one for each branch
        if bigrams:
            limits = {"max_length": features.max_length, "piece_length": features.piece_length}
            self.features.append(
                Sequences(features.tokenizer, "char", (2, 2), 1, _MOST_BIGRAMS, **limits)
            )
        self.shape = settings
        self._not_taken = offered - set(settings)
        self._validation_texts: int | None = None

    def skip_reason(self, inputs: Inputs, labels: list[str]) -> str | None:
        if isinstance(inputs, list):
            return None
        return N_(
            "{network} reads text, and this data is a table. Try model=svm.", network=self.network
        )

    def ignored_settings(self, inputs: Inputs, labels: list[str]) -> set[str]:
        by_features = set.intersection(*(each.ignored_settings() for each in self.features))
        ignored = self._not_taken | {f"features.{key}" for key in by_features}
        if self.recipe.epochs:
            ignored.add("epoch_scale")
        if self.vectors:
            ignored.add("embedding")
        held_out = len(inputs) // 10 if self._validation_texts is None else self._validation_texts
        if held_out < FEWEST_TO_CHOOSE_BY:
            ignored |= {"patience", "stop_metric"}
        return {f"model.{key}" for key in ignored}

    def folds_backend(self, device: str) -> Backend | None:
        """PyTorch's random numbers are shared by all of a process's threads."""
        from wenbench.neural.loop.device import resolve_device

        importable = not is_own(self.network) or is_same_elsewhere(self.network)
        return "processes" if importable and resolve_device(device) == "cpu" else None

    def check_savable(self) -> None:
        if is_own(self.network):
            from wenbench.neural.own_networks import check_savable

            check_savable(self.network, self.shape)

    def fit(self, train: Labelled, valid: Labelled, context: FitContext) -> None:
        texts, held_out = train.inputs, valid.inputs
        from wenbench.neural.loop.device import resolve_device, seeded
        from wenbench.neural.loop.trainer import Examples, Trainer

        context.use_device(resolve_device(context.device, context.say))
        self._validation_texts = int(np.sum(valid.targets >= 0))
        main = self.features[0]
        with context.timing("features"):
            learning = Examples(
                [each.fit_transform(texts) for each in self.features], train.targets
            )
            choosing = Examples([each.transform(held_out) for each in self.features], valid.targets)
        if cut := main.count_full(learning.inputs[0]):
            context.say(
                f"{cut:,} of {len(texts):,} training texts are read only up to "
                f"features.max_length={main.max_length}."
            )
        recipe = replace(self.recipe, epochs=context.fixed.get("best_epoch", self.recipe.epochs))
        with context.timing("fit"), seeded(context.seed):
            self.branches_ = self._start(context).to(context.device)
            trainer = Trainer(self.branches_, recipe, learning, choosing)
            trainer.fit(context, [self.network, self.shape])

    def scores(self, inputs: Inputs) -> np.ndarray:
        return self.branches_.scores([each.transform(inputs) for each in self.features])

    def explain(self, inputs: Inputs, targets: np.ndarray, top: int) -> list[list[Reason]]:
        pairs = zip(cast(list[str], inputs), targets.tolist(), strict=True)
        return [self.branches_.reasons(text, self.features, target)[:top] for text, target in pairs]

    def top_terms(self, top: int) -> list[list[Reason]]:
        pairs = zip(self.branches_.networks, self.features, strict=True)
        return next(filter(None, (network.top_terms(each, top) for network, each in pairs)), [])

    def state(self) -> State:
        return {
            "network": self.network,
            "shape": self.shape,
            "classes": self.branches_.classes,
            "features": [each.state() for each in self.features],
            "weights": self.branches_.arrays(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The model on the CPU, wherever it was trained."""
        from wenbench.neural.loop.device import seeded

        main, *others = state["features"]
        model = cls.__new__(cls)
        model.network, model.shape = state["network"], state["shape"]
        require_trust([model.network] if is_own(model.network) else [])
        check_settings(model.network, model.shape)
        model.features = [cls.features_type.from_state(main), *map(Sequences.from_state, others)]
        with seeded(0):
            model.branches_ = model._build(state["classes"]).eval()
        model.branches_.load_arrays(state["weights"])
        return model

    def _network_type(self) -> "type[Network]":
        from wenbench.neural.own_networks import own_network

        return own_network(self.network) if is_own(self.network) else find_network(self.network)

    def _build(self, classes: int) -> "Branches":
        from wenbench.neural.branches import Branches, bigram_branch

        main, *others = self.features
        try:
            network = self._network_type()(main.size, classes, **self.shape)
        except TypeError as error:
            raise UserError(f"The settings don't fit {self.network}: {error}.") from error
        return Branches([network, *(bigram_branch(each.size, classes) for each in others)], classes)

    def _start(self, context: FitContext) -> "Branches":
        """The network as training finds it: random, but for what is pretrained."""
        from wenbench.neural.modules.embedding import Embedding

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
        context.say(f"Pretrained vectors cover {len(words):,} of {len(tokens):,} tokens.")
        context.chosen["pretrained_tokens"] = len(words)
        self.shape["embedding"] = vectors.shape[1]
        branches = self._build(len(context.labels))
        embeddings = [each for each in branches.modules() if isinstance(each, Embedding)]
        if not embeddings:
            raise UserError(f"{self.network} takes no pretrained vectors. Set model.vectors=null.")
        for embedding in embeddings:
            embedding.set_vectors([numbers[word] for word in words], vectors)
        return branches
