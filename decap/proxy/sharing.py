"""Sharing the models among requests: they run on one thread, in short steps, so that no request holds up the rest."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, ParamSpec, TypeVar

from decap.core.steps import Flag, Span
from decap.models.protocols import Entity, Tagger
from decap.people import cast
from decap.people.blinding import Blinded, Relevance, blind_all
from decap.proxy.batcher import is_long
from decap.proxy.blinding import Blinder
from decap.proxy.policy import Flagger

P = ParamSpec("P")
T = TypeVar("T")

TAGGED_CHARS = 2_000


class ModelThread:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "models")
        self._waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._gives_way = False

    def queued(self, step: Callable[P, T]) -> Callable[P, T]:
        """The same function, which now waits its turn."""

        def wait(*args: P.args, **named: P.kwargs) -> T:
            self._waiting.append((partial(step, *args, **named), result := Future[T]()))
            self._thread.submit(self._next)
            return result.result()

        return wait

    def flagger(self, flag: Flagger) -> Flagger:
        """A long text cannot be flagged in pieces, so it gives way whenever the flag calls `pulse`."""

        def step(texts: list[str]) -> list[Flag]:
            self._gives_way = any(map(is_long, texts))
            try:
                return flag(texts)
            finally:
                self._gives_way = False

        return self.queued(step)

    def pulse(self) -> None:
        if self._gives_way:
            self._gives_way = False
            for _ in range(len(self._waiting)):
                self._next()
            self._gives_way = True

    def _next(self) -> None:
        if self._waiting:
            step, result = self._waiting.popleft()
            try:
                result.set_result(step())
            except Exception as error:
                result.set_exception(error)

    def blinder(self, tagger: Tagger, judge: Relevance) -> Blinder:
        """The tagger reads one piece in a turn, and the judge one attribute. The rest runs on the caller's thread."""
        pieces, matters = _PieceByPiece(tagger, self.queued(tagger.tag)), self.queued(judge.matters)
        in_turns = Relevance(lambda details: [matters([each])[0] for each in details], self.queued(judge.keep_names))

        def blind(texts: Sequence[str], data: Sequence[str]) -> Blinded:
            return blind_all([cast.read(texts, pieces, data)], in_turns)[0]

        return blind


class _PieceByPiece:
    def __init__(self, tagger: Tagger, tag: Callable[[Sequence[str]], list[list[Entity]]]) -> None:
        self.fingerprint, self.senses, self._tag = tagger.fingerprint, tagger.senses, tag

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        return [
            [
                found._replace(start=found.start + at, end=found.end + at)
                for at, stop in _pieces(text)
                for found in self._tag([text[at:stop]])[0]
            ]
            for text in texts
        ]


def _pieces(text: str) -> Iterator[Span]:
    """Each ends where a name is least likely to be cut."""
    start = 0
    while len(text) - start > TAGGED_CHARS:
        most = start + TAGGED_CHARS
        cuts = (text.rfind(mark, most - TAGGED_CHARS // 2, most) + 1 for mark in ("\n", ". ", ",", " "))
        yield start, (start := next(filter(None, cuts), most))
    yield start, len(text)
