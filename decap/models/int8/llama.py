"""An int8 engine for Llama-shaped models on a CPU: Llama, SmolLM2, SmolLM3 and Granite."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from decap.models.engine import Decode, common_start
from decap.models.int8 import kernel
from decap.models.int8.checkpoint import Checkpoint, Weights, kept, quantised
from decap.models.int8.layers import Attend, Block, Top, int4_copy
from decap.models.int8.linear import trim_heap
from decap.models.int8.lookup import likely_next

# Enough tokens a pass to keep the integer units busy, and few enough for the activations to stay in the cache.
_PASS_TOKENS = 384
# A pass runs longer to keep together prompts that share this many tokens of their own.
_WORTH_SHARING = 16
# More than the fixed wordings that the writer, the drafter and the judge use between them.
_OPENINGS = 20
# A narrower model writes quickly as it is, and loses more to rounding.
_LEAST_WIDTH_FOR_INT4 = 2048


def fits(config: Any, folder: Path) -> bool:
    shaped = config.model_type in ("llama", "granite", "smollm3") and config.hidden_act == "silu"
    plain = not any(getattr(config, name, False) for name in ("attention_bias", "mlp_bias", "use_sliding_window"))
    return shaped and plain and any(folder.glob("*.safetensors"))


def int4_target(config: Any) -> kernel.Target | None:
    sizes = config.hidden_size, config.intermediate_size, config.num_attention_heads * _channels(config)
    return kernel.int4_target(*sizes) if config.hidden_size >= _LEAST_WIDTH_FOR_INT4 else None


class FastLlama:
    """Prompts are read end to end, with no padding, then continued together in a cache that never moves.

    A cache has the shape (layer, key or value, row, head, position, channel). While the layers are quantised, `probes`
    go through each in float32, and `exact` holds the logits that they end in. `store` keeps both for the next start.

    Writing waits on memory, so with `int4` every token after a reply's first uses a 4-bit copy of the weights.
    """

    def __init__(
        self, folder: Path, config: Any, store: Path, probes: Sequence[list[int]], int4: kernel.Target | None = None
    ) -> None:
        from transformers.models.llama.modeling_llama import LlamaRotaryEmbedding

        source, self.config, self.rotary = Checkpoint(folder, config), config, LlamaRotaryEmbedding(config)
        self.embedding, self.heads = source.embedding(), config.num_key_value_heads
        self.channels = _channels(config)
        self.opening = lru_cache(maxsize=_OPENINGS)(self._read_opening)
        x, turn, attend, last = self._laid_out([_Row(*probe) for probe in enumerate(probes)], None)

        def convert_layer(number: int) -> Weights:
            weights = source.layer(number)
            return quantised(weights) | {"exact": Block(weights, config, number)(x, turn, attend)}

        def convert_top() -> Weights:
            weights = source.top()
            return quantised(weights) | {"exact": Top(weights, config)(x[last])}

        def pack(weights: Weights, number: int) -> tuple[Block, Block]:
            block = Block(weights, config, number)
            if not int4:
                return block, block
            path = store / f"{number}.int4-{int4.processor}.safetensors"
            return block, block.with_int4(kept(path, partial(int4_copy, weights, int4)), int4)

        # Packing a layer for the processor uses one core, and is most of a second start.
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            packing = []
            for number in range(config.num_hidden_layers):
                weights = kept(store / f"{number}.safetensors", partial(convert_layer, number))
                packing.append(pool.submit(pack, weights, number))
                x = weights["exact"]
                trim_heap()
        self.blocks, self.writing_blocks = zip(*(both.result() for both in packing), strict=True)
        weights = kept(store / "top.safetensors", convert_top)
        self.top, self.exact = Top(weights, config), weights["exact"].clone()

    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        lengths = torch.tensor([len(prompt) for prompt in prompts])
        cache = self._cache(len(prompts), int(lengths.max()) + room if room else 0)
        x = self._read(prompts, shared, [len(self.blocks)], cache if room else None)[:, 0]
        slots, texts = list(range(len(prompts))), list(prompts)
        while True:
            rows, tokens = yield self.top(x)
            slots = _close_gaps(cache, [slots[row] for row in rows], lengths)
            texts = [[*texts[row], token] for row, token in zip(rows, tokens, strict=True)]
            if len(texts) == 1:
                yield from self._alone(texts[0], cache[:, :, :1])
            ids = torch.empty(len(slots), dtype=torch.long)
            ids[slots] = torch.tensor(tokens)
            x = self._step(ids, lengths[: len(slots)], cache[:, :, : len(slots)])[slots]
            lengths += 1

    def inspect(self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int]) -> Tensor:
        return self._read(prompts, shared, layers, None)

    def _alone(self, text: list[int], cache: Tensor) -> Decode:
        """A few tokens cost little more than one, so likely ones are read ahead. A wrong guess is written over."""
        while True:
            guesses = likely_next(text)[: cache.shape[-2] - len(text)]
            ids = torch.tensor([text[-1], *guesses])
            states = self._step(ids, torch.arange(len(ids)) + len(text) - 1, cache)
            for logits, guess in zip(self.top(states), [*guesses, None], strict=True):
                _, [token] = yield logits[None]
                text.append(token)
                if token != guess:
                    break

    def _read(
        self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int], cache: Tensor | None
    ) -> Tensor:
        """Each prompt's last state after each of `layers`. No deeper layer runs."""
        found: dict[int, Tensor] = {}
        for rows in _passes(prompts, shared):
            x, turn, attend, last = self._laid_out(rows, cache)
            states = []
            for block in self.blocks[: max(layers)]:
                x = block(x, turn, attend)
                states.append(x[last])
            stacked = torch.stack([states[layer - 1] for layer in layers], 1)
            found |= {row.number: state for row, state in zip(rows, stacked, strict=True)}
        return torch.stack([found[number] for number in range(len(prompts))])

    def _laid_out(
        self, rows: Sequence["_Row"], cache: Tensor | None
    ) -> tuple[Tensor, tuple[Tensor, Tensor], Attend, Tensor]:
        """Each row's own tokens, end to end, and the place of each row's last."""
        openings = [
            self.opening(tuple(row.ids[: row.start])) if row.start and not row.follows else None for row in rows
        ]
        sizes = [len(row.ids) - row.start for row in rows]
        masks = [
            torch.full((size, len(row.ids)), -torch.inf).triu(row.start + 1) if row.start else None
            for row, size in zip(rows, sizes, strict=True)
        ]

        def attend(layer: int, *qkv: Tensor) -> Tensor:
            read, before = [], torch.empty(0)
            for row, opening, mask, *parts in zip(rows, openings, masks, *(x.split(sizes) for x in qkv), strict=True):
                q, k, v = (part.transpose(0, 1)[None] for part in parts)
                kv = torch.stack([k, v])
                if row.start:
                    kv = torch.cat([before[..., : row.start, :] if opening is None else opening[layer], kv], 3)
                if cache is not None:
                    cache[layer, :, row.number, :, : len(row.ids)] = kv[:, 0]
                k, v = kv
                y = functional.scaled_dot_product_attention(q, k, v, mask, is_causal=mask is None, enable_gqa=True)
                read.append(y[0].transpose(0, 1).flatten(1))
                before = kv
            return torch.cat(read)

        ids = torch.tensor([token for row in rows for token in row.ids[row.start :]])
        x, turn = self._embed(ids, torch.cat([torch.arange(row.start, len(row.ids)) for row in rows]))
        return x, turn, attend, torch.tensor(list(accumulate(sizes))) - 1

    def _step(self, ids: Tensor, positions: Tensor, cache: Tensor) -> Tensor:
        """Add a token to each row of the cache or, if it has one row, all of them to that."""
        end, rows = int(positions.max()) + 1, torch.arange(len(ids)) % cache.shape[2]
        mask = torch.where(torch.arange(end) <= positions[:, None, None, None], 0.0, -torch.inf)

        def attend(layer: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
            keys, values = cache[layer, ..., :end, :]
            keys[rows, :, positions], values[rows, :, positions] = k, v
            keys, values = (part.expand(len(ids), -1, -1, -1) for part in (keys, values))
            # Heads that share a key act as several queries of it, so the cache is read once.
            return functional.scaled_dot_product_attention(
                q.unflatten(1, (self.heads, -1)), keys, values, mask
            ).flatten(1)

        x, turn = self._embed(ids, positions)
        for block in self.writing_blocks:
            x = block(x, turn, attend)
        return x

    def _embed(self, ids: Tensor, positions: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        x = self.embedding[ids].float() * getattr(self.config, "embedding_multiplier", 1)
        cos, sin = (part[0, :, None] for part in self.rotary(x, positions[None]))
        return x, (cos, torch.cat([-sin[..., : self.channels // 2], sin[..., self.channels // 2 :]], -1))

    def _cache(self, rows: int, positions: int) -> Tensor:
        return torch.zeros(len(self.blocks), 2, rows, self.heads, positions, self.channels)

    def _read_opening(self, tokens: tuple[int, ...]) -> Tensor:
        cache = self._cache(1, len(tokens))
        self._read([list(tokens)], [0], [len(self.blocks)], cache)
        return cache


class _Row(NamedTuple):
    """A prompt whose tokens before `start` are known: from the row that it `follows`, or as a fixed opening."""

    number: int
    ids: list[int]
    start: int = 0
    follows: bool = False


def _channels(config: Any) -> int:
    return getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads


def _passes(prompts: Sequence[list[int]], shared: Sequence[int]) -> Iterator[list[_Row]]:
    """Sorted, so that prompts which begin alike, as the methods' do, read their common part once."""
    rows: list[_Row] = []
    for number in sorted(range(len(prompts)), key=prompts.__getitem__):
        ids, taken = prompts[number], sum(len(row.ids) - row.start for row in rows)
        common = common_start(rows[-1].ids, ids[:-1]) if rows else 0
        if taken >= _PASS_TOKENS * (2 if common > shared[number] + _WORTH_SHARING else 1):
            yield rows
            rows, common = [], 0
        rows.append(_Row(number, ids, max(common, shared[number]), follows=common > shared[number]))
    yield rows


def _close_gaps(cache: Tensor, slots: list[int], lengths: Tensor) -> list[int]:
    """Move the rows that go on into the first slots, copying only those that lie beyond them."""
    free = [slot for slot in range(len(slots)) if slot not in slots]
    moved = {slot: free.pop() for slot in slots if slot >= len(slots)}
    for old, new in moved.items():
        cache[:, :, new], lengths[new] = cache[:, :, old], lengths[old]
    return [moved.get(slot, slot) for slot in slots]
