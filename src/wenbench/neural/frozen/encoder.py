"""Running a frozen encoder over texts, in pieces and without padding."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from wenbench.core.errors import import_extra, need
from wenbench.core.storage import State
from wenbench.features.ragged import FIRST_TERM
from wenbench.neural.frozen.pooling import Pooling, own_pooling, read_json
from wenbench.neural.frozen.precision import convert
from wenbench.neural.pretrained import Pretrained, Subwords, blank_encoder

# A piece's tokens, with [CLS] and [SEP], unless the model states its own number.
_PIECE_LENGTH = 130
_TEXTS_AT_A_TIME = 20_000
_TOKENS_PER_THREAD, _TOKENS_ON_A_GPU = 1 << 10, 1 << 14
_PROBE = "今天天气很好,我们去公园散步。The quick brown fox jumps over 12 lazy dogs!"


def freeze(source: Pretrained, layers: int | str) -> State:
    """All that `FrozenEncoder` needs of a pretrained model, with its first `layers` layers."""
    pooling = own_pooling(source)
    own = read_json(source, "sentence_bert_config.json") if pooling else {}
    network: Any = source.encoder()
    depth = network.config.num_hidden_layers
    if layers == "auto":
        # A plain encoder's last layer is given over to guessing masked words.
        layers = depth if pooling else max(1, depth - 1)
    need(int(layers) <= depth, "features.layers", layers, f"at most {depth} for {source.name}")
    _keep_layers(network, int(layers))
    longest = (own.get("max_seq_length") or 512) if pooling else _PIECE_LENGTH
    return {
        "config": source.config,
        "layers": layers,
        "subwords": source.subwords(longest).state(),
        "lower_case": own.get("do_lower_case", False),
        "pooling": asdict(pooling or Pooling()),
        "weights": {name: weight.numpy() for name, weight in network.state_dict().items()},
    }


class FrozenEncoder:
    """Reads a text's first `max_length` tokens in pieces, and averages the pieces' vectors."""

    def __init__(self, frozen: State, max_length: int, device: str, precision: str) -> None:
        self.device, self.lower_case = device, frozen["lower_case"]
        self.pooling = Pooling(**frozen["pooling"])
        one_piece = Subwords.from_state(frozen["subwords"])
        self.opening, self.closing = one_piece.special_tokens()
        specials = self.opening + self.closing
        self.piece_length = one_piece.max_length - specials
        self.subwords = Subwords(one_piece.definition, max_length + specials, one_piece.jieba)

        with import_extra("transformers.initialization", "bert").no_init_weights():
            self.network = blank_encoder(frozen["config"]).eval().requires_grad_(False)
        _keep_layers(self.network, frozen["layers"])
        weights = {name: torch.from_numpy(each) for name, each in frozen["weights"].items()}
        self.network.load_state_dict(weights, assign=True)
        probe = torch.from_numpy(one_piece.transform([_PROBE]).ids[None] - FIRST_TERM).long()
        convert(self.network, precision, device, lambda: self.network(input_ids=probe))

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Positions in `texts`, with their vectors [text, feature].

        A batch holds texts of one length, so no time goes on padding.
        """
        on_cpu = self.device == "cpu"
        tokens = _TOKENS_PER_THREAD * torch.get_num_threads() if on_cpu else _TOKENS_ON_A_GPU
        for start in range(0, len(texts), _TEXTS_AT_A_TIME):
            some = texts[start : start + _TEXTS_AT_A_TIME]
            ids = self.subwords.transform([t.lower() for t in some] if self.lower_case else some)
            for length in np.unique(ids.lengths)[::-1].tolist():
                alike = np.flatnonzero(ids.lengths == length)
                count = -(-len(alike) * min(length, self.piece_length) // tokens)
                for rows in np.array_split(alike, min(max(count, 1), len(alike))):
                    batch = torch.from_numpy(ids.padded(rows) - FIRST_TERM).clamp(min=0)
                    yield start + rows, self._vectors(batch.to(self.device))

    @torch.inference_mode()
    def _vectors(self, ids: Tensor) -> np.ndarray:
        first, end = self.opening, ids.shape[1] - self.closing
        pooled, lengths = [], []
        for body in ids[:, first:end].split(self.piece_length, dim=1):
            piece = torch.hstack([ids[:, :first], body, ids[:, end:]])
            states = self.network(input_ids=piece).last_hidden_state
            pooled.append(self.pooling.pool(states.float()).cpu())
            lengths.append(piece.shape[1])
        shares = torch.tensor(lengths) / sum(lengths)
        return self.pooling.finish(torch.tensordot(shares, torch.stack(pooled), 1)).numpy()


def _keep_layers(network: Any, layers: int) -> None:
    """An encoder whose layers share their weights, as ALBERT's do, stays whole."""
    depth = network.config.num_hidden_layers
    for stack in network.modules():
        if isinstance(stack, nn.ModuleList) and len(stack) == depth:
            del stack[layers:]
            return
