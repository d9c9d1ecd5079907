"""RoBERTa, cut where we like, under a recurrent reader."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from decap.models.hub import locate
from decap.models.loading import loading

ENCODER = "FacebookAI/roberta-base"
READERS = {"RNN": nn.RNN, "LSTM": nn.LSTM, "GRU": nn.GRU}
BATCH_TOKENS = 1024


class Encoder(nn.Module):
    """The first `depth` layers of RoBERTa or one of its kin, with its tokenizer."""

    def __init__(self, depth: int = 12, name: str = ENCODER) -> None:
        super().__init__()
        folder, self.revision = locate(name)
        with loading(name):
            self.tokenizer = AutoTokenizer.from_pretrained(folder).backend_tokenizer
            model = AutoModel.from_pretrained(
                folder, num_hidden_layers=depth, add_pooling_layer=False, attn_implementation="sdpa"
            )
        self.tokenizer.encode_special_tokens = True  # A typed "</s>" is text, not the end of the input.
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.embeddings, self.layers, self.width = model.embeddings, model.encoder.layer, model.config.hidden_size
        self.requires_grad_(False).eval()

    def tokens(self, texts: Sequence[str]) -> list[Tensor]:
        return [torch.tensor(self.tokenizer.encode(text).ids) for text in texts]

    def forward(self, ids: Tensor, mask: Tensor, depth: int | None = None) -> Tensor:
        return run_layers(self.layers[:depth], self.embeddings(input_ids=ids.masked_fill(~mask, 1)), mask)

    def states(self, texts: Sequence[str], depth: int | None = None) -> list[Tensor]:
        """Each text's token vectors after `depth` layers, to be computed once and trained on many times."""
        return map_rows(lambda ids, mask: self(ids, mask, depth), self.tokens(texts), per_token=True)


class Reader(nn.Module):
    """A recurrent network over token vectors. Output 0 is the logit of bias; any others score the categories.

    The paper reads the last state. `pooled` reads the mean of all states, which learns in fewer steps.
    """

    def __init__(self, kind: str, outputs: int = 1, pooled: bool = False, size: int = 128, width: int = 768) -> None:
        super().__init__()
        self.pooled = pooled
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.dropout = nn.Dropout(0.1)
        self.recurrent = READERS[kind](width, size, batch_first=True)
        self.head = nn.Linear(size, outputs)

    def standardise(self, states: Sequence[Tensor]) -> "Reader":
        """A few of RoBERTa's dimensions are many times the rest, and would saturate the gates."""
        sample = torch.cat(list(states[:: max(1, len(states) // 300)]))
        self.centre, self.spread = sample.mean(0), 2 * sample.std(0)
        return self

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        read, _ = self.recurrent(self.dropout((states - self.centre) / self.spread))
        lengths = mask.sum(1)
        if self.pooled:
            return self.head((read * mask[..., None]).sum(1) / lengths[:, None])
        return self.head(read[torch.arange(len(read), device=read.device), lengths - 1])


class Top(nn.Module):
    """The part that is trained: the encoder's upper layers, if any, and a reader."""

    def __init__(self, layers: Sequence[nn.Module], reader: Reader) -> None:
        super().__init__()
        self.layers, self.reader = nn.ModuleList(layers), reader

    def train(self, mode: bool = True) -> "Top":
        super().train(mode)
        self.layers.eval()  # Drawing the encoder's dropout masks would add a third to a step on a CPU.
        return self

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return self.reader(run_layers(self.layers, states, mask), mask)


class Adapter(nn.Module):
    """A frozen linear layer plus a trained low-rank change (LoRA, Hu et al. 2021)."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.frozen: Callable[[Tensor], Tensor] = base.forward
        self.down = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.flatten(0, -2)
        return self.frozen(flat).addmm_(flat @ self.down.T, self.up.T).unflatten(0, x.shape[:-1])


def add_adapters(layers: nn.Module, rank: int) -> None:
    for name, module in list(layers.named_modules()):
        if isinstance(module, nn.Linear):
            layers.set_submodule(name, Adapter(module, rank))


def merge_adapters(layers: nn.Module) -> None:
    """Fold each adapter into its layer, after which it costs nothing to run."""
    for name, module in list(layers.named_modules()):
        if isinstance(module, Adapter):
            module.base.weight.data = module.base.weight.data + module.up.data @ module.down.data
            layers.set_submodule(name, module.base)


def run_layers(layers: Sequence[nn.Module], states: Tensor, mask: Tensor) -> Tensor:
    for layer in layers:
        states = layer(states, mask[:, None, None, :])
    return states


def pad(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """One batch, and a mask that is true on real tokens."""
    batch = pad_sequence(list(rows), batch_first=True)
    return batch, torch.arange(batch.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]


def map_rows(function: Any, rows: Sequence[Tensor], per_token: bool = False, device: str = "cpu") -> list[Tensor]:
    """`function(batch, mask)` for every row, in batches of like length, in the order given."""
    results = {}
    with torch.no_grad():
        for indexes in _like_lengths(rows):
            batch, mask = pad([rows[i] for i in indexes])
            for i, result in zip(indexes, function(batch.to(device), mask.to(device)).cpu(), strict=True):
                results[i] = result[: len(rows[i])] if per_token else result
    return [results[i] for i in range(len(rows))]


def _like_lengths(rows: Sequence[Tensor]) -> Iterator[list[int]]:
    batch: list[int] = []
    for i in sorted(range(len(rows)), key=lambda i: len(rows[i])):
        if batch and ((len(batch) + 1) * len(rows[i]) > BATCH_TOKENS or len(rows[i]) > 1.25 * len(rows[batch[0]]) + 4):
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch
