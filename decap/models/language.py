"""A language model as a scorer and a writer, whatever engine runs it."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

import torch
from jinja2 import TemplateError

from decap.core.errors import DecapError, TooLong
from decap.core.locks import fork_safe
from decap.models.device import is_out_of_memory
from decap.models.engine import Engine, common_start
from decap.models.llama.engine import LlamaEngine
from decap.models.protocols import Decoding, Request, State, Writer, Written, as_request
from decap.models.writing import Replies, finite, written_together

T = TypeVar("T")

# T5 has no hard limit. It was trained on 512 tokens and FLAN-tuned on up to 2,048.
_RELATIVE_POSITION_LIMIT = 2_048
# Scoring is compute-bound, so on a CPU it is quickest in batches small enough for the processor's cache.
# Our Llama engine cuts a batch into such passes by itself.
_SCORING_SHARE = 5


class LanguageModel:
    engine: Engine  # set by the loader, which needs `encode` to check one

    def __init__(
        self,
        name: str,
        fingerprint: str,
        tokenizer: Any,
        config: Any,
        stop_tokens: int | list[int] | None,
        batch_tokens: int,
    ) -> None:
        self.name, self.fingerprint, self.tokenizer = name, fingerprint, tokenizer
        self.config, self.batch_tokens = config, batch_tokens
        self.encoder_decoder = config.is_encoder_decoder
        self.limit = getattr(config.get_text_config(), "max_position_embeddings", None) or _RELATIVE_POSITION_LIMIT
        self.stop_tokens = {tokenizer.eos_token_id, *(stop_tokens if isinstance(stop_tokens, list) else [stop_tokens])}
        special = {
            *tokenizer.all_special_tokens,
            *(t.content for t in tokenizer.added_tokens_decoder.values() if t.special),
        }
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")
        # Without a system message some templates add today's date, and an answer would change from day to day.
        self._usual_system = "You are a helpful assistant." if "strftime_now" in str(tokenizer.chat_template) else ""
        self._tokenizer_lock = fork_safe(threading.Lock())
        self._writing: list[Replies] = []
        self._loses = cache(lambda char: tokenizer.unk_token_id in self._ids(char))

    @property
    def quick(self) -> Writer:
        """For a reader who is waiting, and never for a measurement: it writes on 4-bit weights, if it has them."""
        return _Quick(self, f"{self.fingerprint}+int4") if getattr(self.engine, "has_int4", False) else self

    def encode(self, request: Request) -> list[int]:
        clean = self._clean
        if self.encoder_decoder or not self.tokenizer.chat_template:
            shots = [f"{clean(prompt)}\n{clean(reply)}" for prompt, reply in request.turns]
            text = "\n\n".join(filter(None, [clean(request.system), *shots, clean(request.prompt)]))
            return self._ids(f"{text}\n{request.start}", special=True)
        system = clean(request.system) or self._usual_system
        turns = [("system", system)] if system else []
        for prompt, reply in request.turns:
            turns += [("user", clean(prompt)), ("assistant", clean(reply))]
        return self._ids(self._chat([*turns, ("user", clean(request.prompt))]) + request.start)

    def warm_up(self) -> None:
        """Compile the chat template, without running the model."""
        self.encode(Request("Ready?"))

    def keep_opening(self, request: Request) -> None:
        """Read its fixed wording now, so that the first prompt to use it does not wait for that."""
        if isinstance(self.engine, LlamaEngine):
            self.score([request], [[]])

    def unreadable(self, text: str) -> str:
        if not self.encoder_decoder:
            return ""  # decoder-only models fall back to bytes
        return "".join(char for char in dict.fromkeys(text) if not char.isspace() and self._loses(char))

    def score(self, prompts: Sequence[str | Request], replies: Sequence[Sequence[str]]) -> list[list[float]]:
        requests = [as_request(prompt) for prompt in prompts]
        rows = self._read(requests, lambda ids, shared: self.engine.decode(ids, shared, 0).logits)
        scores = {i: self._scores(row, replies[i]) for i, row in rows}
        return [scores[i] for i in range(len(prompts))]

    def inspect(self, requests: Sequence[Request], layers: Sequence[int]) -> list[State]:
        """An encoder cannot keep its reading of the instructions and examples, and a probe does without them."""
        requests = (
            [replace(request, examples=(), system="") for request in requests] if self.encoder_decoder else requests
        )
        found = dict(self._read(requests, lambda ids, shared: self.engine.inspect(ids, shared, layers)))
        return [found[i].numpy() for i in range(len(requests))]

    def _read(
        self, requests: Sequence[Request], read: Callable[[list[list[int]], list[int]], torch.Tensor]
    ) -> Iterator[tuple[int, torch.Tensor]]:
        """Each request's place, and its row of what `read` gives for a batch's tokens and fixed openings."""
        encoded = [self._fitting(request, 1) for request in requests]
        shared = list(map(self._shared, requests, encoded))

        @torch.inference_mode()
        def run(batch: list[int]) -> Iterator[tuple[int, torch.Tensor]]:
            yield from zip(batch, read([encoded[i] for i in batch], [shared[i] for i in batch]), strict=True)

        if isinstance(self.engine, LlamaEngine):
            return self._in_batches([len(ids) - fixed for ids, fixed in zip(encoded, shared, strict=True)], run)
        return self._in_batches([len(ids) * _SCORING_SHARE for ids in encoded], run)

    def write(
        self, requests: Sequence[Request], decoding: Decoding, quick: bool = False
    ) -> Iterator[tuple[int, Written]]:
        encoded = [self._fitting(request, decoding.max_tokens) for request in requests]

        @torch.inference_mode()
        def run(batch: list[int]) -> Iterator[tuple[int, Written]]:
            shared = [self._shared(requests[i], encoded[i]) for i in batch]
            decode = self.engine.decode([encoded[i] for i in batch], shared, decoding.max_tokens)
            replies = Replies(
                decode, {i: requests[i] for i in batch}, decoding, self.tokenizer, self.stop_tokens, quick
            )
            yield from written_together(self.engine, replies, self._writing)

        return self._in_batches([len(ids) + decoding.max_tokens for ids in encoded], run)

    def _chat(self, turns: list[tuple[str, str]]) -> str:
        messages = [{"role": role, "content": text} for role, text in turns]
        try:
            text = self.tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        except TemplateError as error:
            (first, system), *rest = turns
            if first != "system":
                raise DecapError(f"The chat template of {self.name} refuses the prompt: {error}") from None
            return self._chat([("user", f"{system}\n\n{rest[0][1]}"), *rest[1:]])  # Gemma takes no system message
        # A reasoning model's template may open its thoughts, and the next token would then be no answer.
        return f"{text}\n</think>\n\n" if text.rstrip().endswith("<think>") else text

    def _in_batches(self, sizes: list[int], run: Callable[[list[int]], Iterator[T]]) -> Iterator[T]:
        """Longest first, in batches of similar length. Out of memory, try again with half the batch."""
        waiting = sorted(range(len(sizes)), key=lambda i: -sizes[i])
        while waiting:
            batch = waiting[: max(1, self.batch_tokens // sizes[waiting[0]])]
            try:
                yield from run(batch)
                waiting = waiting[len(batch) :]
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise DecapError(
                        f"{self.name} ran out of memory: shorten the prompt or choose a smaller model."
                    ) from None
                self.batch_tokens = sizes[batch[0]] * (len(batch) // 2)
                (torch.mps if torch.backends.mps.is_available() else torch.cuda).empty_cache()

    def _fitting(self, request: Request, room: int) -> list[int]:
        ids = self.encode(request)
        if len(ids) > (limit := self.limit - (0 if self.encoder_decoder else room)):
            raise TooLong(
                f"The prompt is too long for {self.name}: {len(ids):,} tokens with its instructions, "
                f"and the limit is {limit:,}. Shorten it."
            )
        return ids

    def _shared(self, request: Request, prompt: list[int]) -> int:
        """How many opening tokens are our own fixed wording. Only those are kept between calls."""
        fixed = replace(
            request, prompt="", start="", history=(), examples=request.examples if request.fixed_examples else ()
        )
        return common_start(self.encode(fixed), prompt[:-1])

    def _scores(self, logits: torch.Tensor, replies: Sequence[str]) -> list[float]:
        chances = finite(logits).log_softmax(-1)
        return [float(chances[self.first_tokens(reply)].logsumexp(0)) for reply in replies]

    def first_tokens(self, reply: str) -> list[int]:
        """A reply may open with or without a space, and some tokenizers give that space a token of its own."""
        firsts = {
            next(t for t in self._ids(text) if self.tokenizer.decode([t]).strip()) for text in (reply, f" {reply}")
        }
        return sorted(firsts)

    def _clean(self, text: str) -> str:
        """Typed text stays text: "</s>" must not end the input. An unreadable "ñ" is better read as "n" than lost."""
        for char in self.unreadable(text):
            text = text.replace(char, unicodedata.normalize("NFKD", char).encode("ascii", "ignore").decode() or char)
        return self._special.sub(lambda match: f"{match[0][0]} {match[0][1:]}", text)

    def _ids(self, text: str, special: bool = False) -> list[int]:
        with self._tokenizer_lock:
            return self.tokenizer(text, add_special_tokens=special, verbose=False).input_ids


@dataclass
class _Quick:
    model: LanguageModel
    fingerprint: str

    def write(self, requests: Sequence[Request], decoding: Decoding) -> Iterator[tuple[int, Written]]:
        return self.model.write(requests, decoding, quick=True)
