"""From logits to text, with continuous batching: a step of one batch also advances the others that are open."""

import re
import threading
import zlib
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from decap.core.errors import DecapError
from decap.core.question import sentence_spans
from decap.models.engine import Decode, Engine, Move
from decap.models.protocols import Decoding, Request, Written

# A list's number ends no sentence, and nor does a title.
_SENTENCE_END = re.compile(
    r"(?<!\n\d)(?<!\n\d\d)(?<!\b[MD][RrSs])(?<!\bMrs)[.!?][\"'\u201d)*]*(?=\s|$)|[\u3002\uff01\uff1f]"
)


class Replies:
    """One batch. `news` has the latest text of each reply that has grown since its reader last looked."""

    def __init__(
        self,
        decode: Decode,
        requests: dict[int, Request],
        decoding: Decoding,
        tokenizer: Any,
        stop_tokens: set,
        quick: bool,
    ) -> None:
        self.decode, self.tokenizer, self.stop_tokens, self.quick = decode, tokenizer, stop_tokens, quick
        self.growing = [_Reply(index, request, decoding) for index, request in requests.items()]
        self.news: dict[int, Written] = {}
        self.error: Exception | None = None
        self.thread = threading.get_ident()
        self.choose_tokens()

    def choose_tokens(self) -> None:
        for reply, logits in zip(self.growing, self.decode.logits, strict=True):
            self.news[reply.index] = reply.extend(logits, self.stop_tokens, self.tokenizer)
        rows = [row for row, reply in enumerate(self.growing) if not self.news[reply.index].finished]
        self.growing = [self.growing[row] for row in rows]
        self.move = Move(self.decode, rows, [reply.tokens[-1] for reply in self.growing])

    def can_join(self, other: "Replies") -> bool:
        return bool(self.growing) and not self.error and (self.quick, self.thread) == (other.quick, other.thread)


def written_together(engine: Engine, own: Replies, open_batches: list[Replies]) -> Iterator[tuple[int, Written]]:
    open_batches.append(own)
    try:
        while own.news or own.growing:
            if own.news:
                yield (index := next(iter(own.news))), own.news.pop(index)
            elif own.error:
                raise own.error
            else:
                _step(engine, [each for each in tuple(open_batches) if each.can_join(own)])
    finally:
        open_batches.remove(own)


def _step(engine: Engine, batches: list[Replies]) -> None:
    try:
        engine.advance([each.move for each in batches], batches[0].quick)
        for each in batches:
            each.choose_tokens()
    except Exception as error:  # Each batch's reader has to hear of it.
        for each in batches:
            each.error = error


def finite(logits: Tensor) -> Tensor:
    if not logits.max().isfinite():
        raise DecapError("A model's numbers overflowed: choose --precision bfloat16 or float32.")
    return logits


class _Reply:
    """One reply as it grows. It has its own random stream, so it is the same in any batch."""

    def __init__(self, index: int, request: Request, decoding: Decoding) -> None:
        self.index, self.start, self.decoding = index, request.start, decoding
        self.tokens: list[int] = []
        self.random = torch.Generator().manual_seed(
            zlib.crc32(f"{decoding.seed_for(request)} {request.prompt}".encode())
        )

    def extend(self, logits: Tensor, stop_tokens: set, tokenizer: Any) -> Written:
        logits = finite(logits)
        if self.decoding.temperature > 0:
            chances = ((logits - logits.max()) / max(self.decoding.temperature, 1e-6)).softmax(-1)
            token = int(torch.multinomial(chances, 1, generator=self.random))
        else:
            token = int(logits.argmax())
        stopped = token in stop_tokens
        self.tokens += [] if stopped else [token]
        text = tokenizer.decode(self.tokens, skip_special_tokens=True)
        glue = " " if self.start and text[:1].isalnum() else ""
        text = (self.start + glue + text).strip()
        if (wanted := self.decoding.sentences) and len(spans := sentence_spans(text)) > wanted:
            return Written(text[: spans[wanted - 1][1]])
        full = not stopped and len(self.tokens) >= self.decoding.max_tokens
        if full and (ends := [end.end() for end in _SENTENCE_END.finditer(text)]):
            text = text[: ends[-1]]
        return Written(text, finished=stopped or full, cut_off=full)
