"""Attention over a key-value cache in parts, so that texts which begin alike share one copy of their beginning."""

from array import array
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from decap.models.int8 import native

# Our code's vectors hold this many numbers.
_LANES = 16


class Cache:
    """One text's keys and values. Each part has the shape (layer, head, position, key or value, channel)."""

    def __init__(self, parts: Sequence[Tensor]) -> None:
        self.parts, self.places = parts, np.concatenate([_places(part) for part in parts])

    def first(self, positions: int) -> list[Tensor]:
        """Views, not copies."""
        found = []
        for part in self.parts:
            found += [part[:, :, :positions]] if positions > 0 else []
            positions -= part.shape[2]
        return found


class Token(NamedTuple):
    """It is kept at `position`, which is in the cache's last part, and it reads everything up to there."""

    id: int
    cache: Cache
    position: int


class Attention:
    """For one pass through the layers. `turn` is (token, cosine or sine, channel), for rotary positions."""

    def __init__(self, tokens: Sequence[Token], turn: Tensor) -> None:
        if any(token.position >= len(token.cache.places) for token in tokens):
            raise ValueError("A text has outgrown its cache.")
        self.tokens, self.turn, self.still = tokens, turn, torch.zeros_like(turn)
        self.still[:, 0] = 1
        part = tokens[0].cache.parts[-1]
        self.heads, self.channels = part.shape[1], part.shape[-1]
        self.processor = native.processor() if part.dtype == torch.half and not self.channels % _LANES else None
        self.table = torch.tensor([(token.cache.places.ctypes.data, token.position) for token in tokens])
        self.longest = max(token.position for token in tokens) + 1

    def __call__(self, layer: int, qkv: Tensor, turns: bool) -> Tensor:
        """From a row a token of its queries, keys and values, to what each token reads."""
        turn = self.turn if turns else self.still
        if not self.processor:
            return self._in_torch(layer, qkv.unflatten(-1, (-1, self.channels)), turn)
        qkv, (count, width) = qkv.contiguous(), qkv.shape
        group = width // (self.heads * self.channels) - 2
        y = torch.empty(count, group * self.heads * self.channels)
        addresses = qkv.data_ptr(), turn.data_ptr(), self.table.data_ptr(), y.data_ptr()
        job = array("q", (*addresses, count, layer, self.longest, 0, 0))
        for name in ("keep", "attend"):
            run = native.function(
                "attention.ll", name, self.processor, HEADS=self.heads, GROUP=group, CHANNELS=self.channels
            )
            run(job, name == "attend" or count > _LANES)
        return y

    def _in_torch(self, layer: int, qkv: Tensor, turn: Tensor) -> Tensor:
        heads, read, done = self.heads, [], 0
        qk = qkv[:, :-heads]
        qk = torch.addcmul(qk * turn[:, :1], qk.roll(self.channels // 2, -1), turn[:, 1:]).transpose(0, 1)
        kv = torch.stack([qk[-heads:], qkv[:, -heads:].transpose(0, 1)], 2)
        for cache, tokens in groupby(self.tokens, lambda token: token.cache):
            positions = torch.tensor([token.position for token in tokens])
            own, end = slice(done, done := done + len(positions)), int(positions[-1]) + 1
            cache.parts[-1][layer, :, positions - len(cache.places)] = kv[:, own].to(cache.parts[-1].dtype)
            k, v = torch.cat([part[layer] for part in cache.first(end)], 1).float()[None].unbind(3)
            seen = torch.arange(end) <= positions[:, None]
            y = functional.scaled_dot_product_attention(qk[None, :-heads, own], k, v, seen, enable_gqa=True)
            read.append(y[0].transpose(0, 1).flatten(1))
        return torch.cat(read)


def _places(part: Tensor) -> np.ndarray:
    """As attention.ll reads them."""
    head, position = (part.stride(side) * part.element_size() for side in (1, 2))
    addresses = part.data_ptr() + position * np.arange(part.shape[2], dtype=np.int64)
    return np.stack([addresses, np.full_like(addresses, head)], 1)
