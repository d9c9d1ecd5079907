"""An engine turns token ids into next-token logits. This one runs any architecture, in transformers' own code."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

# Send the rows that go on and each one's new token; receive those rows' next logits.
_Steps = Generator[Tensor, tuple[list[int], list[int]], None]


@dataclass
class Decode:
    """Texts that are continued together: each one's next-token logits, and what the engine keeps of them."""

    logits: Tensor
    state: Any = None


class Move(NamedTuple):
    """The rows of `decode` that go on, and each one's new token."""

    decode: Decode
    rows: list[int]
    tokens: list[int]


class Engine(Protocol):
    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        """Each prompt's first `shared` tokens are fixed wording, worth keeping; `room` more may be added."""

    def advance(self, moves: Sequence[Move], quick: bool = False) -> None:
        """Update each decode's logits. With `quick`, an engine may give up some precision for speed."""

    def inspect(self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int]) -> Tensor:
        """The state that the reply's first token comes from, after each of the decoder's `layers`, counted from 1."""


def common_start(one: Sequence[int], other: Sequence[int]) -> int:
    """How many opening tokens two prompts share."""
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


class TransformersEngine:
    def __init__(self, model: Any) -> None:
        self.model = model

    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        steps = self._encoder_decoder(prompts) if self.model.config.is_encoder_decoder else self._decoder(prompts)
        return Decode(next(steps), steps)

    def advance(self, moves: Sequence[Move], quick: bool = False) -> None:
        for decode, rows, tokens in moves:
            decode.logits = decode.state.send((rows, tokens))

    def inspect(self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int]) -> Tensor:
        if self.model.config.is_encoder_decoder:
            ids, mask = self._pad(prompts, "right")
            start = torch.full_like(ids[:, :1], self.model.generation_config.decoder_start_token_id)
            out = self.model(input_ids=ids, attention_mask=mask, decoder_input_ids=start, output_hidden_states=True)
            return torch.stack([out.decoder_hidden_states[layer][:, -1] for layer in layers], 1).float().cpu()
        out = self._run(*self._pad(prompts, "left"), None, output_hidden_states=True)
        return torch.stack([out.hidden_states[layer][:, -1] for layer in layers], 1).float().cpu()

    def _decoder(self, prompts: Sequence[list[int]]) -> _Steps:
        (ids, mask), cache = self._pad(prompts, "left"), None
        while True:
            out = self._run(ids, mask, cache)
            rows, ids, cache = self._go_on((yield out.logits[:, -1].float().cpu()), out.cache, len(mask))
            mask = torch.cat([mask[rows], torch.ones_like(ids)], 1)

    def _run(self, ids: Tensor, mask: Tensor, cache: Any, **options: bool) -> Any:
        positions = (mask.cumsum(1) - 1).clamp_min(0)[:, -ids.shape[1] :]
        given = {"input_ids": ids, "attention_mask": mask, "position_ids": positions, "cache": cache}
        return self.model(**given, use_cache=True, logits_to_keep=1, **options)

    def _encoder_decoder(self, prompts: Sequence[list[int]]) -> _Steps:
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
