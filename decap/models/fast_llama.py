"""An int8 engine for Llama-shaped models, such as SmolLM2, on a CPU."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from decap.models.engine import Decode
from decap.models.int8 import Int8Linear


def fits(config: Any) -> bool:
    return config.model_type == "llama" and config.hidden_act == "silu"


class FastLlama:
    """Prompts are read one by one, with no padding, then continued together in a cache that never moves.

    A cache has the shape (layer, key or value, row, head, position, channel).
    """

    def __init__(self, model: Any) -> None:
        body = model.model
        self.embedding = body.embed_tokens.weight.detach().clone()
        self.blocks = [_Block(layer) for layer in body.layers]
        self.norm, self.rotary, self.head = _own(body.norm), body.rotary_emb, Int8Linear(model.lm_head)
        self.heads, self.channels = model.config.num_key_value_heads, body.layers[0].self_attn.head_dim
        self.opening = lru_cache(maxsize=6)(self._read_opening)

    def decode(self, prompts: Sequence[list[int]], shared: int, room: int) -> Decode:
        lengths = torch.tensor([len(prompt) for prompt in prompts])
        cache = self._cache(len(prompts), int(lengths.max()) + room)
        if shared:
            cache[..., :shared, :] = self.opening(tuple(prompts[0][:shared]))
        x = torch.cat([self._read(p[shared:], shared, cache[:, :, i : i + 1]) for i, p in enumerate(prompts)])
        slots = list(range(len(prompts)))
        while True:
            rows, tokens = yield self.head(self.norm(x))
            slots = _close_gaps(cache, [slots[row] for row in rows], lengths)
            ids = torch.empty(len(slots), 1, dtype=torch.long)
            ids[slots, 0] = torch.tensor(tokens)
            x = self._run(ids, lengths[: len(slots), None], cache[:, :, : len(slots)])[slots]
            lengths += 1

    def _cache(self, rows: int, positions: int) -> Tensor:
        return torch.zeros(len(self.blocks), 2, rows, self.heads, positions, self.channels)

    def _read_opening(self, tokens: tuple[int, ...]) -> Tensor:
        cache = self._cache(1, len(tokens))
        self._read(list(tokens), 0, cache)
        return cache

    def _read(self, tokens: list[int], start: int, cache: Tensor) -> Tensor:
        return self._run(torch.tensor([tokens]), torch.arange(start, start + len(tokens))[None], cache)

    def _run(self, ids: Tensor, positions: Tensor, cache: Tensor) -> Tensor:
        """Add tokens to the cache, and return each row's last state."""
        x = self.embedding[ids]
        cos, sin = (part[:, :, None] for part in self.rotary(x, positions))
        sin = torch.cat([-sin[..., : self.channels // 2], sin[..., self.channels // 2 :]], -1)
        end = int(positions.max()) + 1
        mask = torch.where(torch.arange(end) <= positions[:, None, :, None], 0.0, -torch.inf)
        place = (torch.arange(len(ids))[:, None], slice(None), positions)
        for block, (keys, values) in zip(self.blocks, cache[..., :end, :], strict=True):
            x = block(x, cos, sin, keys, values, place, mask)
        return x[:, -1]


def _close_gaps(cache: Tensor, slots: list[int], lengths: Tensor) -> list[int]:
    """Move the rows that go on into the first slots, copying only those that lie beyond them."""
    free = [slot for slot in range(len(slots)) if slot not in slots]
    moved = {slot: free.pop() for slot in slots if slot >= len(slots)}
    for old, new in moved.items():
        cache[:, :, new], lengths[new] = cache[:, :, old], lengths[old]
    return [moved.get(slot, slot) for slot in slots]


def _own(norm: Any) -> torch.nn.RMSNorm:
    """A copy, so that the checkpoint is unmapped when the original model goes."""
    copy = torch.nn.RMSNorm(len(norm.weight), norm.variance_epsilon)
    copy.load_state_dict(norm.state_dict())
    return copy


class _Block:
    def __init__(self, layer: Any) -> None:
        attention, mlp = layer.self_attn, layer.mlp
        self.attention_norm, self.mlp_norm = _own(layer.input_layernorm), _own(layer.post_attention_layernorm)
        self.qkv = Int8Linear(attention.q_proj, attention.k_proj, attention.v_proj)
        self.out = Int8Linear(attention.o_proj)
        self.up, self.down = Int8Linear(mlp.gate_proj, mlp.up_proj), Int8Linear(mlp.down_proj)

    def __call__(
        self, x: Tensor, cos: Tensor, sin: Tensor, keys: Tensor, values: Tensor, place: tuple, mask: Tensor
    ) -> Tensor:
        rows, heads, _, channels = keys.shape
        qkv = self.qkv(self.attention_norm(x)).unflatten(-1, (-1, channels))
        qk = qkv[:, :, :-heads]
        qk = torch.addcmul(qk * cos, qk.roll(channels // 2, -1), sin)
        keys[place], values[place] = qk[:, :, -heads:], qkv[:, :, -heads:]
        q = qk[:, :, :-heads]
        if x.shape[1] == 1:  # heads that share a key act as several queries of it, so the cache is read once
            read = functional.scaled_dot_product_attention(q.reshape(rows, heads, -1, channels), keys, values, mask)
        else:
            read = functional.scaled_dot_product_attention(q.transpose(1, 2), keys, values, mask, enable_gqa=True)
            read = read.transpose(1, 2)
        x = self.out(read.reshape(rows, x.shape[1], -1)).add_(x)
        gate, value = self.up(self.mlp_norm(x)).chunk(2, -1)
        return self.down(functional.silu(gate).mul_(value)).add_(x)
