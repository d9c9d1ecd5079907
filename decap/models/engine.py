"""An engine turns token ids into next-token logits. This one runs any transformers model on any device."""

from collections.abc import Generator, Sequence
from copy import deepcopy
from functools import cached_property, lru_cache
from typing import Any, Protocol

import torch
from torch import Tensor

# Send the rows that go on and each one's new token; receive those rows' next logits.
Decode = Generator[Tensor, tuple[list[int], list[int]], None]

# More than the fixed wordings that the writer, the drafter and the judge use between them.
MAX_CACHED_PREFIXES = 20
_WORTH_KEEPING = 32


class Engine(Protocol):
    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        """Each prompt's first `shared` tokens are fixed wording, worth keeping; `room` more may be sent."""


def common_start(one: Sequence[int], other: Sequence[int]) -> int:
    """How many opening tokens two prompts share."""
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def llama_shaped(config: Any) -> bool:
    return config.model_type in ("llama", "granite", "smollm3") and not getattr(config, "use_sliding_window", False)


class TransformersEngine:
    def __init__(self, model: Any) -> None:
        self.model = model

    @cached_property
    def opening(self) -> Any:
        """From a fixed wording's tokens to its key-value cache."""
        return lru_cache(MAX_CACHED_PREFIXES)(lambda tokens: self._run(*self._pad([list(tokens)], "left"), None).cache)

    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        has_encoder = self.model.config.is_encoder_decoder
        return self._encoder_decoder(prompts) if has_encoder else self._decoder(prompts, shared)

    def inspect(self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int]) -> Tensor:
        """The state that the reply's first token comes from, after each of the decoder's `layers`, counted from 1."""
        if self.model.config.is_encoder_decoder:
            ids, mask = self._pad(prompts, "right")
            start = torch.full_like(ids[:, :1], self.model.generation_config.decoder_start_token_id)
            out = self.model(input_ids=ids, attention_mask=mask, decoder_input_ids=start, output_hidden_states=True)
            return torch.stack([out.decoder_hidden_states[layer][:, -1] for layer in layers], 1).float().cpu()
        out = self._run(*self._after_opening(prompts, shared), output_hidden_states=True)
        return torch.stack([out.hidden_states[layer][:, -1] for layer in layers], 1).float().cpu()

    def _decoder(self, prompts: Sequence[list[int]], shared: Sequence[int]) -> Decode:
        ids, mask, cache = self._after_opening(prompts, shared)
        while True:
            out = self._run(ids, mask, cache)
            rows, ids, cache = self._go_on((yield out.logits[:, -1].float().cpu()), out.cache, len(mask))
            mask = torch.cat([mask[rows], torch.ones_like(ids)], 1)

    def _run(self, ids: Tensor, mask: Tensor, cache: Any, **options: bool) -> Any:
        positions = (mask.cumsum(1) - 1).clamp_min(0)[:, -ids.shape[1] :]
        given = {"input_ids": ids, "attention_mask": mask, "position_ids": positions, "cache": cache}
        return self.model(**given, use_cache=True, logits_to_keep=1, **options)

    def _after_opening(self, prompts: Sequence[list[int]], shared: Sequence[int]) -> tuple[Tensor, Tensor, Any]:
        """The ids that are left to read after the fixed wording that all share, their mask, and that wording's cache.

        Padding then lies between the two parts, which suits only a model that attends to all of its text.
        """
        start = min(*shared, *(common_start(prompts[0], prompt) for prompt in prompts))
        if start < _WORTH_KEEPING or not llama_shaped(self.model.config):
            return *self._pad(prompts, "left"), None
        ids, mask = self._pad([prompt[start:] for prompt in prompts], "left")
        cache = deepcopy(self.opening(tuple(prompts[0][:start])))
        cache.batch_repeat_interleave(len(prompts))
        return ids, torch.nn.functional.pad(mask, (start, 0), value=1), cache

    def _encoder_decoder(self, prompts: Sequence[list[int]]) -> Decode:
        ids, mask = self._pad(prompts, "right")
        encoded = self.model.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
        ids, cache = torch.full_like(ids[:, :1], self.model.generation_config.decoder_start_token_id), None
        while True:
            out = self.model(
                encoder_outputs=(encoded,),
                attention_mask=mask,
                decoder_input_ids=ids,
                cache=cache,
                use_cache=True,
            )
            rows, ids, cache = self._go_on((yield out.logits[:, -1].float().cpu()), out.cache, len(mask))
            encoded, mask = encoded[rows], mask[rows]

    def _go_on(self, sent: tuple[list[int], list[int]], cache: Any, size: int) -> tuple[Tensor, Tensor, Any]:
        rows, tokens = (torch.tensor(part, device=self.model.device) for part in sent)
        if len(rows) < size:
            cache.reorder_cache(rows)
        return rows, tokens[:, None], cache

    def _pad(self, prompts: Sequence[list[int]], side: str) -> tuple[Tensor, Tensor]:
        def pad(rows: list[Tensor]) -> Tensor:
            return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_side=side).to(self.model.device)

        ids = [torch.tensor(prompt) for prompt in prompts]
        return pad(ids), pad([torch.ones_like(row) for row in ids])
