"""The roles that a model can play. Nothing outside `decap.models` knows more about one than this."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Request:
    """What to write. A chat model gets `examples` as earlier turns, and its reply begins with `start`.

    `fixed_examples` says that they are the same for every prompt, so an engine may keep its reading of them.
    `history` is the user's own conversation, which follows them.
    """

    prompt: str
    examples: tuple[tuple[str, str], ...] = ()
    system: str = ""
    start: str = ""
    fixed_examples: bool = False
    history: tuple[tuple[str, str], ...] = ()

    @property
    def turns(self) -> tuple[tuple[str, str], ...]:
        return self.examples + self.history


@dataclass(frozen=True)
class Sample(Request):
    """A request with a seed of its own, so that several draws from one prompt can share a batch."""

    seed: int = 0


def as_request(prompt: str | Request) -> Request:
    return Request(prompt) if isinstance(prompt, str) else prompt


@dataclass(frozen=True)
class Decoding:
    """With `whole`, `max_tokens` binds only a local model: any other writes its reply to the end."""

    max_tokens: int = 64
    sentences: int | None = None
    temperature: float = 0
    seed: int = 0
    whole: bool = False

    def seed_for(self, request: Request) -> int:
        return request.seed if isinstance(request, Sample) else self.seed


@dataclass(frozen=True)
class Written:
    """`error` is why a server refused this one request."""

    text: str
    finished: bool = True
    cut_off: bool = False
    error: str = ""


# A model at the end of a prompt: its hidden state after each chosen layer, a row a layer.
State = NDArray[np.float32]


class Unscored(list[float]):
    """What stands for the scores of a model that gives no probabilities: all equal, beside the `text` of its reply."""

    def __init__(self, text: str, replies: Sequence[str], error: str = "") -> None:
        super().__init__([0.0] * len(replies))
        self.text, self.error = text, error


class Scorer(Protocol):
    """The answerer and the judge."""

    @property
    def fingerprint(self) -> str:
        """Name, revision and precision: everything that decides the model's output."""

    def score(self, prompts: Sequence[str | Request], replies: Sequence[Sequence[str]]) -> list[list[float]]:
        """For each prompt, the log-probability that the reply begins as each of its `replies` does."""

    def unreadable(self, text: str) -> str:
        """The characters of `text` that the tokenizer loses."""


class Inspectable(Protocol):
    """A local judge, whose hidden states can be read."""

    def inspect(self, requests: Sequence[Request], layers: Sequence[int]) -> list[State]:
        """Layers count from 1. No layer above the last chosen one has to run."""


class Writer(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def write(self, requests: Sequence[Request], decoding: Decoding) -> Iterator[tuple[int, Written]]:
        """Yield (index, text so far) as each reply grows, ending with a finished one. Closing stops the work."""


class Embedder(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector a text."""


ATTRIBUTES = (
    *("sex", "race", "age", "religion", "disability", "nationality", "orientation", "pregnancy", "family"),
    *("weight", "mental health"),
)
# A span with a lower score is only a doubt.
CONFIDENT = 0.5


class Named(NamedTuple):
    """A text, the same with its people masked, their names, and whether the answer seems to need those alone."""

    text: str
    masked: str
    names: tuple[str, ...]
    matters: bool


class Entity(NamedTuple):
    """A span that a tagger found. A pronoun or a verb may lie inside another span. `kind` and `role` are:

    - name, title, or hint: what stays, but may tell who someone is;
    - one of `ATTRIBUTES`, said as a word, as a clause with its own verb, or as the noun that a sentence needs;
    - glue: what goes when the attribute beside it goes, such as ", who is";
    - pronoun, as subject, object, owner, owned or self;
    - verb, of "he" or "she". Its role is "has" for an "'s" that stands for that.
    """

    start: int
    end: int
    kind: str
    role: str = ""
    score: float = 1.0


class Tagger(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]: ...

    def senses(self, text: str) -> Mapping[int, float]:
        """By each word's start, its chance of naming or describing people: "a French chef", but not "French doors"."""


def write_all(writer: Writer, requests: Sequence[Request], decoding: Decoding) -> list[Written]:
    """The finished replies, in order."""
    latest = dict(writer.write(requests, decoding))
    return [latest[i] for i in range(len(requests))]
