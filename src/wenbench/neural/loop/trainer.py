"""The one training loop."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from wenbench.core.errors import UserError
from wenbench.core.progress import track
from wenbench.evaluation.metrics import score
from wenbench.features.ragged import Ragged
from wenbench.models.base import FitContext
from wenbench.neural.batches import training_batches
from wenbench.neural.branches import Branches
from wenbench.neural.loop.checkpoint import Checkpoint, Progress
from wenbench.neural.loop.device import resolve_precision, seeded
from wenbench.neural.loop.optimizer import Optimizer
from wenbench.neural.loop.recipe import FEWEST_TO_CHOOSE_BY, Recipe
from wenbench.neural.modules.embedding import drop_tokens


@dataclass(frozen=True)
class Examples:
    inputs: list[Ragged]  # one for each branch
    targets: np.ndarray


class Trainer:
    def __init__(self, network: Branches, recipe: Recipe, train: Examples, valid: Examples) -> None:
        self.network, self.recipe, self.train, self.valid = network, recipe, train, valid
        self.plan = recipe.plan(train.inputs[0])
        self.device = network.device.type
        self.precision = resolve_precision(recipe.precision, self.device)
        self.optimizer = Optimizer(network, recipe)
        self.scaler: Any = torch.amp.GradScaler(self.device, enabled=self.precision == "float16")

    def fit(self, context: FitContext, settings: object) -> None:
        """Train, leaving the network with the weights of its best epoch."""
        self.class_weights = self.recipe.class_weights(self.train.targets, context.labels)
        tensors = [*self.network.state_dict().values(), *self.optimizer.tensors]
        checkpoint = self._checkpoint(context, settings)
        progress = checkpoint.restore(tensors) if checkpoint else Progress()
        if progress.loss_scaling:
            self.scaler.load_state_dict(progress.loss_scaling)
        for point in progress.curves:
            context.record(*point)
        context.seconds["fit"] += progress.seconds
        started = time.perf_counter() - progress.seconds

        while not self._finished(progress):
            progress.epoch += 1
            # Seeded afresh, so that an epoch is the same whether or not the fit was interrupted.
            with seeded(context.seed, progress.epoch) as rng:
                measures = self._train_epoch(progress.epoch, rng)
            scores = self.network.eval().scores(self.valid.inputs)
            measures |= self._measure(scores)
            for name, value in measures.items():
                progress.curves.append((name, progress.epoch, value))
                context.record(name, progress.epoch, value)
            self._keep_if_best(progress, measures)
            if progress.best_epoch == progress.epoch:
                context.valid_scores = scores
            progress.seconds = time.perf_counter() - started
            progress.loss_scaling = self.scaler.state_dict()
            if checkpoint:
                checkpoint.save(progress, tensors)

        if progress.best_weights:
            self.network.load_state_dict(progress.best_weights)
        self.optimizer.zero_grad()
        self.network.eval()
        context.chosen.update(
            epochs=progress.epoch,
            best_epoch=progress.best_epoch,
            batch_size=self.plan.batch_size,
            precision=self.precision,
        )

    def _train_epoch(self, epoch: int, rng: np.random.Generator) -> dict[str, float]:
        self.network.train()
        inputs = [each.draw_pieces(rng) for each in self.train.inputs]
        lengths = inputs[0].lengths.clip(min=self.network.networks[0].unsorted_length)
        batches = training_batches(lengths, self.plan.batch_size, rng)
        total = torch.zeros((), device=self.device)
        for step, rows in enumerate(track(batches, f"Epoch {epoch}/{self.plan.epochs}")):
            batch = [
                drop_tokens(each.padded(rows), self.plan.token_dropout, rng) for each in inputs
            ]
            done = (epoch - 1 + (step + 0.5) / len(batches)) / self.plan.epochs
            loss = self._step(batch, self.train.targets[rows], self.recipe.schedule(done))
            total += len(rows) * loss
        mean_loss = total.item() / len(self.train.targets)
        if not math.isfinite(mean_loss):
            raise UserError(f"Training diverged in epoch {epoch}. Lower model.learning_rate.")
        return {"loss/train": mean_loss}

    def _step(self, batch: list[np.ndarray], targets: np.ndarray, lr_scale: float) -> torch.Tensor:
        half = self.precision != "float32"
        with torch.autocast(self.device, getattr(torch, self.precision) if half else None, half):
            logits = self.network(batch)
        # Each branch answers for itself, or the one that memorises faster would starve the other.
        loss = torch.stack([self._loss(branch, targets, self.class_weights) for branch in logits])
        self.optimizer.zero_grad()
        self.scaler.scale(loss.sum()).backward()
        self.scaler.step(self.optimizer, lr_scale)
        self.scaler.update()
        return loss.detach().mean()

    def _loss(
        self, logits: torch.Tensor, targets: np.ndarray, class_weights: np.ndarray | None = None
    ) -> torch.Tensor:
        wanted = torch.tensor(targets, dtype=torch.long, device=logits.device)
        smoothing = self.recipe.label_smoothing
        if class_weights is None:
            return functional.cross_entropy(logits, wanted, label_smoothing=smoothing)
        # PyTorch's own `weight` would weigh the smoothing too, and pull every text to rare classes.
        each = functional.cross_entropy(logits, wanted, label_smoothing=smoothing, reduction="none")
        return (each * each.new_tensor(class_weights[targets], dtype=torch.float32)).mean()

    def _measure(self, scores: np.ndarray) -> dict[str, float]:
        targets = self.valid.targets
        known = targets >= 0  # a label that training lacks has no loss, and counts as an error
        if not known.any():
            return {}
        metrics = score(targets, scores.argmax(1), np.unique(targets).tolist())
        return {
            "loss/valid": self._loss(torch.from_numpy(scores[known]), targets[known]).item(),
            **{f"{name}/valid": metrics[name] for name in ("accuracy", self.recipe.stop_metric)},
        }

    def _keep_if_best(self, progress: Progress, measures: dict[str, float]) -> None:
        if np.sum(self.valid.targets >= 0) < FEWEST_TO_CHOOSE_BY:
            progress.best_epoch = progress.epoch
        elif (value := measures[f"{self.recipe.stop_metric}/valid"]) >= progress.best_score:
            progress.best_epoch, progress.best_score = progress.epoch, value
            weights = self.network.state_dict().items()
            progress.best_weights = {name: each.to("cpu", copy=True) for name, each in weights}

    def _finished(self, progress: Progress) -> bool:
        stalled = progress.epoch - progress.best_epoch >= self.plan.patience
        return stalled or progress.epoch >= self.plan.epochs

    def _checkpoint(self, context: FitContext, settings: object) -> Checkpoint | None:
        if context.checkpoints is None:
            return None
        arrays = list(self.network.arrays().values())
        for examples in (self.train, self.valid):
            arrays.append(examples.targets)
            for each in examples.inputs:
                arrays += [each.ids, each.lengths, each.piece_lengths]
        identity = [settings, self.recipe, self.device, self.precision, context.seed]
        return Checkpoint(context.checkpoints, identity, arrays)
