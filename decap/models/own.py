"""A user's own model, in Python: a function from a prompt to its reply, or an object with `score` or `write`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from decap.core.errors import DecapError
from decap.models import identity
from decap.models.protocols import Decoding, Request, Unscored, Written, as_request
from decap.models.text import WHOLE_TOKENS, as_one_text, so_far
from decap.text.replies import without_thoughts

PREFIX = "python:"


class OwnModel:
    """It fills in whichever of `Scorer` and `Writer` the user's model lacks."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.writes = hasattr(model, "write") or callable(model)
        if not (self.writes or hasattr(model, "score")):
            raise DecapError(
                "A model is a name, a function from a prompt to its reply, or an object with score() or write(); "
                f"this is a {type(model).__name__}."
            )
        name = getattr(model, "__name__", type(model).__name__)
        self.fingerprint = PREFIX + str(getattr(model, "fingerprint", None) or f"{name}@{identity.digest(model)}")

    def unreadable(self, text: str) -> str:
        return ""

    def score(self, prompts: Sequence[str | Request], replies: Sequence[Sequence[str]]) -> list[list[float]]:
        scores = dict(self.score_each(prompts, replies))
        return [scores[i] for i in range(len(prompts))]

    def score_each(
        self, prompts: Sequence[str | Request], replies: Sequence[Sequence[str]]
    ) -> Iterator[tuple[int, list[float]]]:
        """(index, scores) as each is known."""
        requests = [as_request(prompt) for prompt in prompts]
        if hasattr(self._model, "score"):
            texts = [as_one_text(request) for request in requests]
            scores = [list(map(float, row)) for row in self._model.score(texts, replies)]
            if list(map(len, scores)) != list(map(len, replies)):
                raise DecapError("The model's score() must give, for each prompt, one log-probability a reply.")
            return enumerate(scores)
        written = self.write(requests, Decoding())
        return ((i, Unscored(reply.text, replies[i], reply.error)) for i, reply in written if reply.finished)

    def write(self, requests: Sequence[Request], decoding: Decoding) -> Iterator[tuple[int, Written]]:
        if hasattr(self._model, "write"):
            yield from self._model.write(
                requests, replace(decoding, max_tokens=WHOLE_TOKENS) if decoding.whole else decoding
            )
            return
        for i, request in enumerate(requests):
            if not isinstance(reply := self._model(as_one_text(request)), str):
                raise DecapError(f"The model must return its reply as text, and it returned a {type(reply).__name__}.")
            yield i, so_far(without_thoughts(reply), decoding, ended=True)
