"""AdamW for a network's parameters, and Adagrad for its n-gram tables."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from wenbench.neural.bag import Bag
from wenbench.neural.loop.recipe import Recipe


class Optimizer:
    """Calls PyTorch's fused AdamW as a function: its class takes a second to import a compiler."""

    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        self.recipe = recipe
        self.parameters: list[Tensor] = list(network.parameters())
        self.bags = [module for module in network.modules() if isinstance(module, Bag)]
        self.means = [torch.zeros_like(each) for each in self.parameters]
        self.squares = [torch.zeros_like(each) for each in self.parameters]
        self.steps = [each.new_zeros(()) for each in self.parameters]

    @property
    def param_groups(self) -> list[dict[str, Any]]:
        """All that has a gradient, in the form that GradScaler reads."""
        return [{"params": [*self.parameters, *(bag.averages for bag in self.bags)]}]

    @property
    def tensors(self) -> list[Tensor]:
        """All that changes from step to step, to be saved, or restored in place."""
        return [*self.means, *self.squares, *self.steps, *(bag.squares for bag in self.bags)]

    @torch.no_grad()
    def step(self, lr_scale: float) -> None:
        gradients = {
            n: each.grad for n, each in enumerate(self.parameters) if each.grad is not None
        }
        parameters, means, squares, steps = (
            [tensors[n] for n in gradients]
            for tensors in (self.parameters, self.means, self.squares, self.steps)
        )
        adamw(
            parameters,
            list(gradients.values()),
            means,
            squares,
            [],
            steps,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=lr_scale * self.recipe.learning_rate,
            weight_decay=self.recipe.weight_decay,
            eps=1e-8,
            maximize=False,
        )
        for bag in self.bags:
            bag.learn(lr_scale)

    def zero_grad(self) -> None:
        for each in self.parameters:
            each.grad = None
