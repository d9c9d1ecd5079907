"""A served model as a scorer and a writer."""

import math
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from decap.core.errors import DecapError
from decap.models.protocols import Decoding, Request, Unscored, Written, as_request
from decap.models.served.chat import Chat, Messages
from decap.models.served.concurrent import concurrently
from decap.models.served.server import PREFIX, Server
from decap.models.text import last_turn, so_far
from decap.text.replies import without_thoughts

_LETTER_TOKENS = 16
_REASON_TOKENS = 512
_THINKING_TOKENS = 4096
# With less than this on the letters, the first token is the start of a sentence and no answer.
_LEAST_LETTER_SHARE = 0.5
_UNLISTED = -30.0
_BARE_LETTER = re.compile(r"\W*[A-Z](?:\W*$|[).:]|\s*\n)")


class ServedModel:
    def __init__(self, name: str, server: Server) -> None:
        if not name.removeprefix(PREFIX).strip():
            raise DecapError(f"Name the served model as the server does: {PREFIX}NAME.")
        self.fingerprint, self._concurrency = name, server.concurrency
        self._chat = Chat(name.removeprefix(PREFIX), server)
        self._thinks = self._rambles = False

    def unreadable(self, text: str) -> str:
        return ""

    def score(self, prompts: Sequence[str | Request], replies: Sequence[Sequence[str]]) -> list[list[float]]:
        jobs = [partial(self._score, *pair) for pair in zip(prompts, replies, strict=True)]
        scores = dict(concurrently(jobs, self._concurrency))
        return [scores[i] for i in range(len(jobs))]

    def write(self, requests: Sequence[Request], decoding: Decoding) -> Iterator[tuple[int, Written]]:
        return concurrently([partial(self._write, request, decoding) for request in requests], self._concurrency)

    def _score(self, prompt: str | Request, letters: Sequence[str]) -> Generator[list[float], None, None]:
        """A few tokens do for a letter. A model that has more to say is asked again, and from then on, with room."""
        asked = 0
        while (
            room := _THINKING_TOKENS if self._thinks else _REASON_TOKENS if self._rambles else _LETTER_TOKENS
        ) > asked:
            asked, pieces = room, []
            wanted = {"max_tokens": room, "temperature": 0, "logprobs": True}
            wanted |= {"stream": True} if room > _LETTER_TOKENS else {}  # So that a long reply is no hang.
            with closing(self._chat.reply(_messages(as_request(prompt)), **wanted)) as reply:
                for piece in reply:
                    pieces.append(piece)
                    yield []  # Lets a job that has been stopped end here.
            text, thought = "".join(piece.text for piece in pieces), any(piece.thought for piece in pieces)
            said = without_thoughts(text)
            self._thinks |= thought or said != text or (pieces[-1].ending == "length" and not said.strip())
            if _BARE_LETTER.match(said):
                tokens = [token for piece in pieces for token in piece.tokens]
                yield _letter_scores(tokens, thought or said != text, letters) or Unscored(text, letters)
                return
            if pieces[-1].ending != "length":
                break
            self._rambles = True
        yield Unscored(text, letters)

    def _write(self, request: Request, decoding: Decoding) -> Generator[Written, None, None]:
        for roomy in (True,) if self._thinks else (False, True):
            wanted = {"max_tokens": decoding.max_tokens + _THINKING_TOKENS * roomy, "temperature": decoding.temperature}
            seed = {"seed": decoding.seed} if decoding.temperature else {}
            text, said, count, thought = "", "", 0, False
            with closing(self._chat.reply(_messages(request), stream=True, **wanted, **seed)) as reply:
                for piece in reply:
                    text += piece.text
                    said = without_thoughts(text)
                    thought |= piece.thought or said != text
                    count = count + bool(piece.text) if said.strip() else 0
                    if piece.ending == "length" and not roomy and (thought or not said.strip()):
                        break
                    full = piece.ending == "length" or (not piece.ending and count > decoding.max_tokens)
                    yield (written := so_far(said, decoding, bool(piece.ending), full))
                    if written.finished:
                        return
            self._thinks = True


def _messages(request: Request) -> Messages:
    turns = [("system", request.system)] if request.system else []
    for prompt, reply in request.turns:
        turns += [("user", prompt), ("assistant", reply)]
    return [{"role": role, "content": text} for role, text in [*turns, ("user", last_turn(request))]]


def _letter_scores(tokens: list[Any], thought: bool, letters: Sequence[str]) -> list[float] | None:
    """Each letter's log-probability at the reply's first word. None where the server's tokens do not tell."""
    ends = [i for i, token in enumerate(tokens) if "</think" in token.token]
    if thought and not ends:
        return None
    first = next((token for token in tokens[ends[-1] + 1 if ends else 0 :] if re.search(r"\w", token.token)), None)
    listed = [(re.sub(r"[\WĠ]", "", top.token), top.logprob) for top in (first and first.top_logprobs) or ()]
    chances = [sum(math.exp(score) for word, score in listed if word == letter) for letter in letters]
    if not sum(chances) >= _LEAST_LETTER_SHARE:
        return None
    return [math.log(chance) if chance else _UNLISTED for chance in chances]
