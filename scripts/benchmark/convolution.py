"""Our convolution beside the textbook CNN and a well-written Conv1d, at the textbook's sizes."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from wenbench.neural.loop.device import resolve_device
from wenbench.neural.networks.cnn import Cnn

from . import textbook

CLASSES = 10
ARTICLE_BATCH, ARTICLE_LENGTH = 64, 600
WARM_UPS = 2

Work = Callable[[Tensor], object]


class Conv1dCnn(nn.Module):
    """The textbook's network as a careful author writes it: Conv1d, and pooling before ReLU."""

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, textbook.EMBEDDING, textbook.PADDING)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(textbook.EMBEDDING, textbook.FILTERS, width) for width in textbook.WIDTHS
        )
        self.dropout = nn.Dropout(textbook.DROPOUT)
        self.output = nn.Linear(textbook.FILTERS * len(textbook.WIDTHS), CLASSES)

    def forward(self, ids: Tensor) -> Tensor:
        embedded = self.embedding(ids).transpose(1, 2).contiguous()
        pooled = [convolve(embedded).max(2).values for convolve in self.convolutions]
        return self.output(self.dropout(torch.cat(pooled, 1).relu()))


def rows(
    titles: list[str],
    articles: list[str],
    device: str = "cpu",
    repeats: int = 8,
    clock: Callable[[], float] = time.perf_counter,
) -> list[dict[str, Any]]:
    """Median milliseconds a batch, in float32, and how many times faster ours is.

    "ours" is what `convolution: auto` picks on the device; "ours_other" is the path it leaves.
    """
    device = resolve_device(device)
    paths = ("auto", "conv1d" if device == "cpu" else "fast")
    found = []
    for data, texts, size, length in [
        ("128 titles", titles, textbook.BATCH, textbook.LENGTH),
        ("64 x 600 characters", articles, ARTICLE_BATCH, ARTICLE_LENGTH),
    ]:
        numbers = textbook.number_characters(texts)
        vocabulary = len(numbers) + 2
        torch.manual_seed(0)
        draws = (torch.randint(len(texts), [size]).tolist() for _ in range(WARM_UPS + repeats))
        batches = [textbook.encode([texts[n] for n in draw], numbers, length) for draw in draws]
        networks = {
            "textbook": textbook.TextbookCnn(vocabulary, CLASSES),
            "conv1d": Conv1dCnn(vocabulary),
            "ours": _ours(vocabulary, paths[0]),
            "ours_other": _ours(vocabulary, paths[1]),
        }
        for work, prepare in [("training step", _training), ("prediction", _prediction)]:
            times: dict[str, list[float]] = {name: [] for name in networks}
            for name, network in networks.items():
                is_textbook = name == "textbook"
                run = prepare(network.to(device))
                for ids in batches:
                    ready = (ids if is_textbook else _trimmed(ids)).to(device)
                    times[name].append(_timed(run, ready, clock))
            ms = {name: 1000 * statistics.median(each[WARM_UPS:]) for name, each in times.items()}
            found.append(
                {"work": work, "batch": data, "device": device}
                | {f"{name}_ms": value for name, value in ms.items()}
                | {f"times_{name}": ms[name] / ms["ours"] for name in ("textbook", "conv1d")}
            )
    return found


def _ours(vocabulary: int, convolution: str) -> nn.Module:
    return Cnn(
        vocabulary,
        CLASSES,
        embedding=textbook.EMBEDDING,
        widths=textbook.WIDTHS,
        filters=textbook.FILTERS,
        dropout=textbook.DROPOUT,
        convolution=convolution,
    )


def _trimmed(ids: Tensor) -> Tensor:
    longest = int((ids != textbook.PADDING).sum(1).max())
    return ids[:, : max(longest, *textbook.WIDTHS)].contiguous()


def _training(network: nn.Module) -> Work:
    fused = None if isinstance(network, textbook.TextbookCnn) else True
    parameters = network.train().parameters()
    optimizer = torch.optim.Adam(parameters, textbook.LEARNING_RATE, fused=fused)

    def step(ids: Tensor) -> None:
        optimizer.zero_grad()
        targets = torch.randint(CLASSES, [len(ids)], device=ids.device)
        functional.cross_entropy(network(ids), targets).backward()
        optimizer.step()

    return step


def _prediction(network: nn.Module) -> Work:
    return torch.no_grad()(network.eval().__call__)


def _timed(run: Work, ids: Tensor, clock: Callable[[], float]) -> float:
    wait = torch.get_device_module(ids.device).synchronize
    wait()
    start = clock()
    run(ids)
    wait()
    return clock() - start
