"""Attention for one pass through the layers, in which tokens of several texts lie end to end."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional


class Span(NamedTuple):
    """As many new tokens for each row of `cache`, which is (layer, row, key or value, head, position, channel).

    `prefix` is the cache of an earlier text that begins alike, from which the positions before these are copied.
    """

    cache: Tensor
    ids: list[list[int]]
    starts: list[int]
    prefix: Tensor | None = None

    @property
    def positions(self) -> Tensor:
        return torch.tensor(self.starts)[:, None] + torch.arange(len(self.ids[0]))


class _Window:
    """What is the same for a span in every layer."""

    def __init__(self, span: Span, group: int) -> None:
        positions, device = span.positions, span.cache.device
        if (end := int(positions.max()) + 1) > span.cache.shape[-2]:
            raise ValueError("A text has outgrown its cache.")
        self.cache, self.prefix = span.cache[..., :end, :], span.prefix
        self.rows, self.positions = torch.arange(len(positions)).to(device)[:, None], positions.to(device)
        later = torch.arange(end).to(device) > self.positions.repeat_interleave(group, 1)[:, None, :, None]
        self.mask = torch.zeros_like(later, dtype=span.cache.dtype).masked_fill_(later, -torch.inf)

    def read(self, layer: int, queries: Tensor, keys_values: Tensor) -> Tensor:
        """The queries that share a key head go in as so many more tokens, which every backend takes without a copy."""
        cache, (rows, tokens) = self.cache[layer], self.positions.shape
        heads, channels = cache.shape[2], cache.shape[-1]
        if self.prefix is not None:
            cache[..., : self.prefix.shape[-2], :] = self.prefix[layer]
        cache[self.rows, :, :, self.positions] = keys_values.view(rows, tokens, 2, heads, channels)
        queries = queries.view(rows, tokens, heads, -1).transpose(1, 2).reshape(rows, heads, -1, channels)
        found = functional.scaled_dot_product_attention(queries, cache[:, 0], cache[:, 1], self.mask)
        return found.reshape(rows, heads, tokens, -1).transpose(1, 2).reshape(rows * tokens, -1)


class Attention:
    """`cos` and `sin` are each token's rotary embedding, and `heads` counts the query heads."""

    def __init__(self, spans: Sequence[Span], cos: Tensor, sin: Tensor, heads: int) -> None:
        self.heads, self.key_heads, self.channels = heads, spans[0].cache.shape[3], cos.shape[-1]
        self.windows = [_Window(span, heads // self.key_heads) for span in spans]
        self.sizes = [window.positions.numel() for window in self.windows]
        low, high = sin[:, None].chunk(2, -1)
        self.cos, self.sin = cos[:, None], torch.cat([-low, high], -1)

    def __call__(self, layer: int, qkv: Tensor, rope: bool) -> Tensor:
        """From a row a token of its queries, keys and values, which is overwritten, to what each token reads."""
        qkv = qkv.unflatten(1, (-1, self.channels))
        if rope:
            qk = qkv[:, : -self.key_heads]
            rolled = qk.roll(self.channels // 2, -1)
            qk.mul_(self.cos).addcmul_(rolled, self.sin)
        parts = zip(self.windows, qkv.split(self.sizes), strict=True)
        return torch.cat([each.read(layer, own[:, : self.heads], own[:, self.heads :]) for each, own in parts])
