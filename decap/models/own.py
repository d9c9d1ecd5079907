"""A user's own model, in Python: a function from a prompt to its reply, or an object with `score` or `write`."""

from collections.abc import Iterator, Sequence
from typing import Any

from decap.core.errors import DecapError
from decap.models.protocols import Decoding, Request, Unscored, Written, as_request, write_all
from decap.models.text import as_one_text, so_far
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
        name = getattr(model, "fingerprint", None) or getattr(model, "__name__", type(model).__name__)
        self.fingerprint = f"{PREFIX}{name}"

    def unreadable(self, text: str) -> str:
        return ""

    def score(self, prompts: Sequence[str | Request], replies: Sequence[Sequence[str]]) -> list[list[float]]:
        requests = [as_request(prompt) for prompt in prompts]
        if hasattr(self._model, "score"):
            texts = [as_one_text(request) for request in requests]
            scores = [list(map(float, row)) for row in self._model.score(texts, replies)]
            if list(map(len, scores)) != list(map(len, replies)):
                raise DecapError("The model's score() must give, for each prompt, one log-probability a reply.")
            return scores
        written = write_all(self, requests, Decoding())
        return [Unscored(reply.text, letters) for reply, letters in zip(written, replies, strict=True)]

    def write(self, requests: Sequence[Request], decoding: Decoding) -> Iterator[tuple[int, Written]]:
        if hasattr(self._model, "write"):
            yield from self._model.write(requests, decoding)
            return
        for i, request in enumerate(requests):
            if not isinstance(reply := self._model(as_one_text(request)), str):
                raise DecapError(f"The model must return its reply as text, and it returned a {type(reply).__name__}.")
            yield i, so_far(without_thoughts(reply), decoding, ended=True)
