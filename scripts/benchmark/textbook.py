"""The baseline CNN and BiLSTM, with the settings of 649453932/Chinese-Text-Classification-Pytorch.

    python scripts/benchmark/textbook.py {cnn,bilstm} TITLES_FOLDER

prints its test accuracy as JSON. It takes a GPU where there is one, and uses nothing of wenbench.
"""

import argparse
import copy
import json
import math
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

LENGTH = 32
EMBEDDING = 300
WIDTHS = (2, 3, 4)
FILTERS = 256
HIDDEN, LAYERS = 128, 2
DROPOUT = 0.5
LEARNING_RATE = 1e-3
BATCH = 128
EPOCHS = 20
STEPS_BETWEEN_VALIDATIONS = 100
PATIENCE_IN_STEPS = 1000
VOCABULARY = 10_000
PADDING, UNKNOWN = 0, 1


class TextbookCnn(nn.Module):
    def __init__(self, vocabulary: int, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, EMBEDDING, padding_idx=PADDING)
        self.convolutions = nn.ModuleList(nn.Conv2d(1, FILTERS, (k, EMBEDDING)) for k in WIDTHS)
        self.dropout = nn.Dropout(DROPOUT)
        self.output = nn.Linear(FILTERS * len(WIDTHS), classes)

    def forward(self, ids: Tensor) -> Tensor:
        image = self.embedding(ids).unsqueeze(1)
        maps = [convolve(image).relu().squeeze(3) for convolve in self.convolutions]
        pooled = [functional.max_pool1d(each, each.shape[2]).squeeze(2) for each in maps]
        return self.output(self.dropout(torch.cat(pooled, 1)))


class TextbookBiLstm(nn.Module):
    """It reads the padding too, and answers from the last position."""

    def __init__(self, vocabulary: int, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, EMBEDDING, padding_idx=PADDING)
        self.lstm = nn.LSTM(
            EMBEDDING, HIDDEN, LAYERS, batch_first=True, dropout=DROPOUT, bidirectional=True
        )
        self.output = nn.Linear(2 * HIDDEN, classes)

    def forward(self, ids: Tensor) -> Tensor:
        return self.output(self.lstm(self.embedding(ids))[0][:, -1])


NETWORKS = {"cnn": TextbookCnn, "bilstm": TextbookBiLstm}


def number_characters(texts: list[str]) -> dict[str, int]:
    commonest = Counter("".join(texts)).most_common(VOCABULARY)
    return {character: number for number, (character, _) in enumerate(commonest, UNKNOWN + 1)}


def encode(texts: list[str], numbers: dict[str, int], length: int = LENGTH) -> Tensor:
    rows = ([numbers.get(character, UNKNOWN) for character in text[:length]] for text in texts)
    return torch.tensor([row + [PADDING] * (length - len(row)) for row in rows])


def read(file: Path) -> tuple[list[str], Tensor]:
    rows = [line.rsplit("\t", 1) for line in file.read_text("utf-8").split("\n") if line]
    return [text for text, _ in rows], torch.tensor([int(label) for _, label in rows])


@torch.no_grad()
def predict(network: nn.Module, ids: Tensor) -> Tensor:
    network.eval()
    return torch.cat([network(batch) for batch in ids.split(BATCH)])


def train(network: nn.Module, data: tuple[Tensor, Tensor], valid: tuple[Tensor, Tensor]) -> int:
    """Leave the weights with the lowest validation loss, and say how many steps were taken."""
    ids, targets = data
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    orders = (torch.randperm(len(ids)).to(ids.device) for _ in range(EPOCHS))
    batches = (rows for order in orders for rows in order.split(BATCH))
    best_loss, best_step, best_weights = math.inf, 0, network.state_dict()
    for step, rows in enumerate(batches):
        network.train()
        optimizer.zero_grad()
        functional.cross_entropy(network(ids[rows]), targets[rows]).backward()
        optimizer.step()
        if step % STEPS_BETWEEN_VALIDATIONS == 0:
            loss = functional.cross_entropy(predict(network, valid[0]), valid[1]).item()
            if loss < best_loss:
                best_loss, best_step, best_weights = loss, step, copy.deepcopy(network.state_dict())
        if step - best_step > PATIENCE_IN_STEPS:
            break
    network.load_state_dict(best_weights)
    return step + 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("folder", type=Path, help="holds train.txt, dev.txt and test.txt")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)
    parts = [read(arguments.folder / f"{name}.txt") for name in ("train", "dev", "test")]
    numbers = number_characters(parts[0][0])
    device = "cuda" if torch.cuda.is_available() else "cpu"
    data, valid, test = (
        (encode(texts, numbers).to(device), targets.to(device)) for texts, targets in parts
    )
    network = NETWORKS[arguments.network](len(numbers) + 2, int(data[1].max()) + 1).to(device)
    steps = train(network, data, valid)
    correct = predict(network, test[0]).argmax(1) == test[1]
    print(json.dumps({"accuracy": correct.double().mean().item(), "steps": steps}))


if __name__ == "__main__":
    main()
