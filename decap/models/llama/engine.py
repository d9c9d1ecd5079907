"""The engine for Llama-shaped models: packed prefill, a prefix cache, early exit and continuous batching."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from decap.models.device import Dtype
from decap.models.engine import Decode, Move, common_start
from decap.models.int8 import kernel
from decap.models.int8.linear import trim_heap
from decap.models.int8.store import Weights, kept, quantised
from decap.models.llama.attention import Attention, Span
from decap.models.llama.checkpoint import Checkpoint
from decap.models.llama.layers import Block, head, int4_copy
from decap.models.llama.lookup import Guesser

# More than the fixed wordings that the writer, the drafter and the judge use between them.
MAX_CACHED_PREFIXES = 22
# On a CPU, enough tokens a pass to keep it busy, and few enough for the activations to stay in its cache.
_CPU_PASS_TOKENS, _GPU_PASS_TOKENS = 384, 4096
# A narrower model writes quickly as it is, and loses more to rounding.
_LEAST_WIDTH_FOR_INT4 = 2048


class LlamaEngine:
    """While the layers load, `probes` go through each in float32, and `exact` holds the logits that they end in.

    In int8, `store` keeps both for the next start. Writing then waits on memory, so with `int4` a wide model gets a
    4-bit copy of its weights, for `quick` steps. `usual` are replies from which to guess tokens.
    """

    def __init__(
        self,
        folder: Path,
        config: Any,
        device: str,
        dtype: Dtype,
        probes: Sequence[list[int]],
        store: Path,
        int4: bool = False,
        usual: Sequence[list[int]] = (),
    ) -> None:
        from transformers.models.llama.modeling_llama import LlamaRotaryEmbedding

        source, self.config, self.rotary = Checkpoint(folder, config), config, LlamaRotaryEmbedding(config)
        self.device, self.is_int8, self.embedding = device, dtype == "int8", source.embedding()
        self.dtype = torch.float32 if self.is_int8 else getattr(torch, dtype)
        self.channels = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        self.guess = Guesser(usual)
        self.opening = lru_cache(maxsize=MAX_CACHED_PREFIXES)(self._read_opening)
        sizes = config.hidden_size, config.intermediate_size, config.num_attention_heads * self.channels
        self.has_int4 = int4 and self.is_int8 and sizes[0] >= _LEAST_WIDTH_FOR_INT4 and kernel.suits_int4(*sizes)
        self.blocks: list[Block] = []
        self.quick_blocks: list[Block] = []
        self._load(source, probes or [[0]], store)

    def _load(self, source: Checkpoint, probes: Sequence[list[int]], store: Path) -> None:
        """A layer at a time, so that the float32 model is never in memory."""
        config, depth = self.config, self.config.num_hidden_layers
        cache = torch.empty(self._cache_shape(depth, probes, 0))
        x, attention = self._embed([Span(cache[:, [row]], [ids], [0]) for row, ids in enumerate(probes)])
        last = torch.tensor([len(ids) for ids in probes]).cumsum(0) - 1

        def converted(number: int) -> Weights:
            weights = source.layer(number) if number < depth else source.top()
            exact = Block(weights, config, number)(x, attention) if number < depth else head(weights, config)(x[last])
            if self.is_int8:
                return quantised(weights) | {"exact": exact}
            return {name: weight.to(self.dtype).to(self.device) for name, weight in weights.items()} | {"exact": exact}

        def load(number: int) -> Weights:
            path = store / f"{number if number < depth else 'top'}.safetensors"
            return kept(path, partial(converted, number)) if self.is_int8 else converted(number)

        for number in range(depth):
            x, path = (weights := load(number))["exact"], store / f"{number}.int4.safetensors"
            self.blocks.append(block := Block(weights, config, number))
            if self.has_int4:
                block = block.with_int4(kept(path, partial(int4_copy, weights), f"{kernel.COLUMNS} columns"))
            self.quick_blocks.append(block)
            trim_heap()
        self.head, self.exact = head(weights := load(depth), config), weights["exact"].clone()

    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        states, cache = self._read(prompts, shared, [len(self.blocks)], room)
        return Decode(
            self.head(states[:, 0]), _Batch(cache, [_Text(list(ids), row) for row, ids in enumerate(prompts)])
        )

    def advance(self, moves: Sequence[Move], quick: bool = False) -> None:
        for decode, rows, tokens in moves:
            decode.state.add(rows, tokens, self.guess)
        if behind := [move.decode.state for move in moves if not move.decode.state.texts[0].logits]:
            x, attention = self._embed(spans := [batch.unread() for batch in behind])
            for block in self.quick_blocks if quick else self.blocks:
                x = block(x, attention)
            for batch, span, logits in zip(behind, spans, self.head(x).split(attention.sizes), strict=True):
                for text in batch.texts:
                    text.logits = list(logits.unflatten(0, (len(span.ids), -1))[text.row])
        for move in moves:
            move.decode.logits = torch.stack([text.logits[0] for text in move.decode.state.texts])

    def inspect(self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int]) -> Tensor:
        return self._read(prompts, shared, layers, 0)[0].float().cpu()

    def _read(
        self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int], room: int
    ) -> tuple[Tensor, Tensor]:
        """Each prompt's last state after each of `layers`, and the cache. No deeper layer runs.

        With no `room` to go on, the prompts take turns in one row of the cache, and what they share is never copied.
        """
        # Rows that are continued together read as far as the longest, and a mask does not hide a NaN.
        make = torch.zeros if room and len(prompts) > 1 else torch.empty
        shape = self._cache_shape(max(layers), prompts, room)
        cache = make(shape if room else (shape[0], 1, *shape[2:]), dtype=self.dtype, device=self.device)
        cache = cache.expand(shape)
        states: dict[int, Tensor] = {}
        for spans in self._passes(prompts, shared, cache):
            x, attention = self._embed(list(spans.values()))
            ends = dict(zip(spans, torch.tensor(attention.sizes).cumsum(0).tolist(), strict=True))
            done = [row for row, span in spans.items() if span.starts[0] + len(span.ids[0]) == len(prompts[row])]
            last = torch.tensor([ends[row] - 1 for row in done], dtype=torch.long).to(self.device)
            found, (*earlier, deepest) = {}, self.blocks[: max(layers)]
            for depth, block in enumerate(earlier, 1):
                x = block(x, attention)
                if depth in layers:  # A small tensor kept from every layer fragments the heap by a gigabyte.
                    found[depth] = x[last]
            found[max(layers)] = deepest(x, attention, last)
            states |= zip(done, torch.stack([found[layer] for layer in layers], 1), strict=True)
        return torch.stack([states[row] for row in range(len(prompts))]), cache

    def _passes(self, prompts: Sequence[list[int]], shared: Sequence[int], cache: Tensor) -> Iterator[dict[int, Span]]:
        """What has to be read of each row, in passes of equal size. Sorted, prompts that begin alike are neighbours."""
        unread: dict[int, tuple[int, Tensor | None]] = {}
        before = None
        for row in sorted(range(len(prompts)), key=prompts.__getitem__):
            ids, start = prompts[row], shared[row]
            if before is not None and (common := common_start(prompts[before], ids[:-1])) >= start:
                unread[row] = common, cache[:, before : before + 1, ..., :common, :] if cache.stride(1) else None
            else:
                unread[row] = start, self.opening(tuple(ids[:start]), len(cache)) if start else None
            before = row
        total = sum(len(prompts[row]) - start for row, (start, _) in unread.items())
        most = _CPU_PASS_TOKENS if self.device == "cpu" else _GPU_PASS_TOKENS
        spans, free = {}, (size := math.ceil(total / math.ceil(total / most)))
        for row, (start, prefix) in unread.items():
            while ids := prompts[row][start : start + free]:
                spans[row] = Span(cache[:, row : row + 1], [ids], [start], prefix)
                start, prefix, free = start + len(ids), None, free - len(ids)
                if not free:
                    yield spans
                    spans, free = {}, size
        if spans:
            yield spans

    def _cache_shape(self, depth: int, prompts: Sequence[list[int]], room: int) -> tuple[int, ...]:
        return depth, len(prompts), 2, self.config.num_key_value_heads, max(map(len, prompts)) + room, self.channels

    def _embed(self, spans: Sequence[Span]) -> tuple[Tensor, Attention]:
        ids = torch.tensor([token for span in spans for row in span.ids for token in row])
        x = self.embedding[ids].float() * getattr(self.config, "embedding_multiplier", 1)
        cos, sin = self.rotary(x, torch.cat([span.positions.flatten() for span in spans])[None])
        x, cos, sin = (each.to(spans[0].cache.dtype).to(spans[0].cache.device) for each in (x, cos[0], sin[0]))
        return x, Attention(spans, cos, sin, self.config.num_attention_heads)

    def _read_opening(self, tokens: tuple[int, ...], depth: int) -> Tensor:
        cache = self._read([list(tokens)], [0], [depth], 0)[1]
        if self.is_int8:
            cache = cache.half()
            trim_heap()
        return cache


@dataclass
class _Text:
    """A prompt and its reply so far, in a `row` of the cache. `logits` follow its last token, and then each guess."""

    ids: list[int]
    row: int
    guesses: list[int] = field(default_factory=list)
    logits: list[Tensor] = field(default_factory=list)


@dataclass
class _Batch:
    cache: Tensor
    texts: list[_Text]

    def add(self, rows: list[int], tokens: list[int], guess: Guesser) -> None:
        """A few tokens cost little more than one, so a lone text's likely ones are read ahead, and written over."""
        self._keep([self.texts[row] for row in rows])
        for text, token in zip(self.texts, tokens, strict=True):
            text.ids.append(token)
            if text.guesses[:1] == [token]:
                text.guesses, text.logits = text.guesses[1:], text.logits[1:]
            else:
                room = self.cache.shape[-2] - len(text.ids) if len(rows) == 1 else 0
                text.guesses, text.logits = guess(text.ids)[:room] if room > 0 else [], []

    def unread(self) -> Span:
        texts = sorted(self.texts, key=lambda text: text.row)
        return Span(
            self.cache, [[text.ids[-1], *text.guesses] for text in texts], [len(text.ids) - 1 for text in texts]
        )

    def _keep(self, texts: list[_Text]) -> None:
        """The last rows move into those of the texts that have ended."""
        free = set(range(len(texts))) - {text.row for text in texts}
        for text in (text for text in texts if text.row >= len(texts)):
            self.cache[:, row := free.pop()] = self.cache[:, text.row]
            text.row = row
        self.cache, self.texts = self.cache[:, : len(texts)], texts
