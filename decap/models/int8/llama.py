"""An int8 engine for Llama-shaped models on a CPU: Llama, SmolLM2, SmolLM3 and Granite."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from decap.models.engine import MAX_CACHED_PREFIXES, Decode, common_start, llama_shaped
from decap.models.int8 import kernel
from decap.models.int8.attention import Attention, Cache, Token
from decap.models.int8.checkpoint import Checkpoint, Weights, kept, quantised
from decap.models.int8.layers import Block, head, int4_copy
from decap.models.int8.linear import trim_heap
from decap.models.int8.lookup import likely_next
from decap.models.lockstep import together

# Enough tokens a pass to keep the integer units busy, and few enough for the activations to stay in the cache.
_PASS_TOKENS = 384
# A narrower model writes quickly as it is, and loses more to rounding.
_LEAST_WIDTH_FOR_INT4 = 2048


def fits(config: Any, folder: Path) -> bool:
    shaped = llama_shaped(config) and config.hidden_act == "silu"
    plain = not any(getattr(config, name, False) for name in ("attention_bias", "mlp_bias"))
    return shaped and plain and any(folder.glob("*.safetensors"))


def int4_target(config: Any) -> kernel.Target | None:
    sizes = config.hidden_size, config.intermediate_size, config.num_attention_heads * _channels(config)
    return kernel.int4_target(*sizes) if config.hidden_size >= _LEAST_WIDTH_FOR_INT4 else None


class FastLlama:
    """Prompts are read end to end, with no padding, and then continued together.

    While the layers are quantised, `probes` go through each in float32, and `exact` holds the logits that they end in.
    `store` keeps both for the next start.

    Writing waits on memory, so with `int4` every token after a reply's first uses a 4-bit copy of the weights.
    """

    def __init__(
        self, folder: Path, config: Any, store: Path, probes: Sequence[list[int]], int4: kernel.Target | None = None
    ) -> None:
        from transformers.models.llama.modeling_llama import LlamaRotaryEmbedding

        source, self.config, self.rotary = Checkpoint(folder, config), config, LlamaRotaryEmbedding(config)
        self.embedding, self.channels = source.embedding(), _channels(config)
        self.opening = lru_cache(maxsize=MAX_CACHED_PREFIXES)(self._read_opening)
        tokens, _, last = self._laid_out(probes, [0] * len(probes), config.num_hidden_layers, 0, torch.float)
        x, attention = self._embed(tokens)

        def convert_layer(number: int) -> Weights:
            weights = source.layer(number)
            return quantised(weights) | {"exact": Block(weights, config, number)(x, attention)}

        def convert_top() -> Weights:
            weights = source.top()
            return quantised(weights) | {"exact": head(weights, config)(x[last])}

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
        self.head, self.exact = head(weights, config), weights["exact"].clone()

    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        states, caches = self._read(prompts, shared, [len(self.blocks)], room)
        replies = [_Reply(list(prompt), cache) for prompt, cache in zip(prompts, caches, strict=True)]
        rows, tokens = yield self.head(states[:, 0])
        while True:
            replies = [replies[row] for row in rows]
            for reply, token in zip(replies, tokens, strict=True):
                reply.add(token, guess=len(replies) == 1)
            if behind := [reply for reply in replies if not reply.logits]:
                together(self._step, behind)
            rows, tokens = yield torch.stack([reply.logits[0] for reply in replies])

    def inspect(self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int]) -> Tensor:
        return self._read(prompts, shared, layers, 0)[0]

    def _read(
        self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int], room: int
    ) -> tuple[Tensor, list[Cache]]:
        """Each prompt's last state after each of `layers`. No deeper layer runs."""
        tokens, caches, ends = self._laid_out(prompts, shared, max(layers), room, torch.half)
        states = torch.empty(len(prompts), len(layers), self.config.hidden_size)
        size = math.ceil(len(tokens) / math.ceil(len(tokens) / _PASS_TOKENS))
        for start in range(0, len(tokens), size):
            x, attention = self._embed(tokens[start : start + size])
            ending = (start <= ends) & (ends < start + size)
            last, (*earlier, deepest) = ends[ending] - start, self.blocks[: max(layers)]
            found = {}
            for depth, block in enumerate(earlier, 1):
                x = block(x, attention)
                if depth in layers:  # A small tensor kept from every layer fragments the heap by a gigabyte.
                    found[depth] = x[last]
            found[max(layers)] = deepest(x, attention, last)
            states[ending] = torch.stack([found[layer] for layer in layers], 1)
        return states, caches

    def _laid_out(
        self, prompts: Sequence[list[int]], shared: Sequence[int], depth: int, room: int, dtype: torch.dtype
    ) -> tuple[list[Token], list[Cache], Tensor]:
        """The tokens that have to be read, and each prompt's cache and the place of its last token among them.

        In sorted order, prompts that begin alike, as the methods' do, are neighbours.
        """
        tokens: list[Token] = []
        caches: dict[int, Cache] = {}
        ends, before = torch.empty(len(prompts), dtype=torch.long), None
        for number in sorted(range(len(prompts)), key=prompts.__getitem__):
            ids, start = prompts[number], shared[number]
            if before is not None and (common := common_start(prompts[before], ids[:-1])) > start:
                start, known = common, caches[before].first(common)
            else:
                known = self.opening(tuple(ids[:start])).first(start) if start else []
            shape = depth, self.config.num_key_value_heads, len(ids) - start + room, 2, self.channels
            caches[number] = cache = Cache([*known, torch.empty(shape, dtype=dtype)])
            tokens += [Token(ids[position], cache, position) for position in range(start, len(ids))]
            ends[number], before = len(tokens) - 1, number
        return tokens, [caches[number] for number in range(len(prompts))], ends

    @torch.inference_mode()
    def _step(self, replies: list["_Reply"]) -> None:
        unread = [reply.unread for reply in replies]
        x, attention = self._embed(list(chain.from_iterable(unread)))
        for block in self.writing_blocks:
            x = block(x, attention)
        for reply, logits in zip(replies, self.head(x).split([len(tokens) for tokens in unread]), strict=True):
            reply.logits = list(logits)

    def _embed(self, tokens: Sequence[Token]) -> tuple[Tensor, Attention]:
        ids, positions = torch.tensor([(token.id, token.position) for token in tokens]).T
        x = self.embedding[ids].float() * getattr(self.config, "embedding_multiplier", 1)
        turn = torch.stack(self.rotary(x, positions[None]), 2)[0]
        turn[:, 1, : self.channels // 2] *= -1
        return x, Attention(tokens, turn)

    def _read_opening(self, tokens: tuple[int, ...]) -> Cache:
        return self._read([list(tokens)], [0], [len(self.blocks)], 0)[1][0]


@dataclass
class _Reply:
    """A prompt and its reply so far. `logits` follow its last token, and then each of the `guesses`.

    A few tokens cost little more than one, so likely ones are read ahead. A wrong guess is written over.
    """

    ids: list[int]
    cache: Cache
    guesses: list[int] = field(default_factory=list)
    logits: list[Tensor] = field(default_factory=list)

    def add(self, token: int, guess: bool) -> None:
        self.ids.append(token)
        if self.guesses[:1] == [token]:
            self.guesses, self.logits = self.guesses[1:], self.logits[1:]
        else:
            room = len(self.cache.places) - len(self.ids)
            self.guesses, self.logits = likely_next(self.ids)[:room] if guess else [], []

    @property
    def unread(self) -> list[Token]:
        ids = [self.ids[-1], *self.guesses]
        return [Token(each, self.cache, position) for position, each in enumerate(ids, len(self.ids) - 1)]


def _channels(config: Any) -> int:
    return getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
