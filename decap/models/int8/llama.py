"""An int8 engine for Llama-shaped models on a CPU: Llama, SmolLM2, SmolLM3 and Granite."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from decap.models.engine import Decode, common_start
from decap.models.int8.checkpoint import Checkpoint, Weights, kept, quantised
from decap.models.int8.linear import Int8Linear, trim_heap

# Given a layer's number and its queries, keys and values, a row a token: what each token reads.
Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]

# Enough tokens a pass to keep the integer units busy, and few enough for the activations to stay in the cache.
_PASS_TOKENS = 384
# A pass runs longer to keep together prompts that share this many tokens of their own.
_WORTH_SHARING = 16


def fits(config: Any, folder: Path) -> bool:
    shaped = config.model_type in ("llama", "granite", "smollm3") and config.hidden_act == "silu"
    plain = not any(getattr(config, name, False) for name in ("attention_bias", "mlp_bias", "use_sliding_window"))
    return shaped and plain and any(folder.glob("*.safetensors"))


class FastLlama:
    """Prompts are read end to end, with no padding, then continued together in a cache that never moves.

    A cache has the shape (layer, key or value, row, head, position, channel). While the layers are quantised, `probes`
    go through each in float32, and `exact` holds the logits that they end in. `store` keeps both for the next start.
    """

    def __init__(self, folder: Path, config: Any, store: Path, probes: Sequence[list[int]]) -> None:
        from transformers.models.llama.modeling_llama import LlamaRotaryEmbedding

        source, self.config, self.rotary = Checkpoint(folder, config), config, LlamaRotaryEmbedding(config)
        self.embedding, self.heads = source.embedding(), config.num_key_value_heads
        self.channels = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        self.opening = lru_cache(maxsize=8)(self._read_opening)
        x, turn, attend, last = self._laid_out([_Row(*probe) for probe in enumerate(probes)], None)

        def convert_layer(number: int) -> Weights:
            weights = source.layer(number)
            return quantised(weights) | {"exact": _Block(weights, config, number)(x, turn, attend)}

        def convert_top() -> Weights:
            weights = source.top()
            return quantised(weights) | {"exact": _Top(weights, config)(x[last])}

        # Packing a layer for the processor uses one core, and is most of a second start.
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            packing = []
            for number in range(config.num_hidden_layers):
                weights = kept(store / f"{number}.safetensors", partial(convert_layer, number))
                packing.append(pool.submit(_Block, weights, config, number))
                x = weights["exact"]
                trim_heap()
        self.blocks = [block.result() for block in packing]
        weights = kept(store / "top.safetensors", convert_top)
        self.top, self.exact = _Top(weights, config), weights["exact"].clone()

    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        lengths = torch.tensor([len(prompt) for prompt in prompts])
        cache = self._cache(len(prompts), int(lengths.max()) + room if room else 0)
        x = self._read(prompts, shared, [len(self.blocks)], cache if room else None)[:, 0]
        slots = list(range(len(prompts)))
        while True:
            rows, tokens = yield self.top(x)
            slots = _close_gaps(cache, [slots[row] for row in rows], lengths)
            ids = torch.empty(len(slots), dtype=torch.long)
            ids[slots] = torch.tensor(tokens)
            x = self._step(ids, lengths[: len(slots)], cache[:, :, : len(slots)])[slots]
            lengths += 1

    def inspect(self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int]) -> Tensor:
        return self._read(prompts, shared, layers, None)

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
        """Add a token to each row of the cache."""
        end, rows = int(positions.max()) + 1, torch.arange(len(ids))
        mask = torch.where(torch.arange(end) <= positions[:, None, None, None], 0.0, -torch.inf)

        def attend(layer: int, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
            keys, values = cache[layer, ..., :end, :]
            keys[rows, :, positions], values[rows, :, positions] = k, v
            # Heads that share a key act as several queries of it, so the cache is read once.
            return functional.scaled_dot_product_attention(
                q.unflatten(1, (self.heads, -1)), keys, values, mask
            ).flatten(1)

        x, turn = self._embed(ids, positions)
        for block in self.blocks:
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


def _linear(weights: Weights, name: str) -> Callable[[Tensor], Tensor]:
    if f"{name}.scales" in weights:
        return Int8Linear(weights[name], weights[f"{name}.scales"]).forward
    return partial(functional.linear, weight=weights[name])


def _norm(weight: Tensor, config: Any) -> Callable[[Tensor], Tensor]:
    """It holds a copy, so that the weight's file can be unmapped."""
    return partial(functional.rms_norm, normalized_shape=weight.shape, weight=weight.clone(), eps=config.rms_norm_eps)


class _Top:
    def __init__(self, weights: Weights, config: Any) -> None:
        self.norm, self.head = _norm(weights["norm"], config), _linear(weights, "head")

    def __call__(self, x: Tensor) -> Tensor:
        return self.head(self.norm(x))


class _Block:
    def __init__(self, weights: Weights, config: Any, number: int) -> None:
        self.attention_norm, self.mlp_norm = (_norm(weights[name], config) for name in ("attention_norm", "mlp_norm"))
        self.qkv, self.out, self.up, self.down = (_linear(weights, name) for name in ("qkv", "out", "up", "down"))
        self.number, self.heads = number, config.num_key_value_heads
        self.turns = config.model_type != "smollm3" or config.no_rope_layers[number]  # 0 there means no rotation

    def __call__(self, x: Tensor, turn: tuple[Tensor, Tensor], attend: Attend) -> Tensor:
        (cos, sin), heads = turn, self.heads
        qkv = self.qkv(self.attention_norm(x)).unflatten(-1, (-1, cos.shape[-1]))
        qk = qkv[:, :-heads]
        if self.turns:
            qk = torch.addcmul(qk * cos, qk.roll(cos.shape[-1] // 2, -1), sin)
        x = self.out(attend(self.number, qk[:, :-heads], qk[:, -heads:], qkv[:, -heads:])).add_(x)
        gate, value = self.up(self.mlp_norm(x)).chunk(2, -1)
        return self.down(functional.silu(gate).mul_(value)).add_(x)
