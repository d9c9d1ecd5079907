"""Resuming a sealed audit without paying twice: its replies stay in memory, and only their outcomes are saved."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from decap import pipeline
from decap.core.errors import DecapError
from decap.core.settings import Method
from decap.core.steps import Answer, Trace
from decap.evaluation.record import sealing
from decap.models.cache import Store
from decap.pipeline.models import Models


class _InMemory(Store):
    """Once `closed`, a missing reply is an error, so that the model is asked nothing more."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.closed = False

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        if self.closed and any(key not in self.values for key in keys):
            raise DecapError("That reply did not arrive.")
        return {key: self.values[key] for key in keys if key in self.values}

    def put(self, values: dict[str, Any]) -> None:
        self.values |= values


class Salvaging:
    """A `Run` that keeps sealed answers in `saved`, those of a stopped batch too, and does not ask for those again."""

    def __init__(self, models: Models, saved: Store) -> None:
        self._replies, self._saved = _InMemory(), saved
        self._models = models.keeping(self._replies)

    def __call__(self, traces: list[Trace], methods: Sequence[Method]) -> list[Trace]:
        saved = self._saved.get([_key(*job) for job in product(traces, methods)])
        lacking: dict[tuple[Method, ...], list[int]] = {}
        for i, trace in enumerate(traces):
            lacking.setdefault(tuple(m for m in methods if _key(trace, m) not in saved), []).append(i)
        done: dict[int, Trace] = {}
        try:
            for wanted, places in lacking.items():
                done.update(zip(places, pipeline.run([traces[i] for i in places], wanted, self._models), strict=True))
        except (DecapError, KeyboardInterrupt):
            self._salvage([job for job in product(traces, methods) if _key(*job) not in saved])
            raise
        for i, trace in done.items():  # The record may yet fail to take them.
            self._save(traces[i], trace)
        for (i, trace), method in product(enumerate(traces), methods):
            if answer := saved.get(_key(trace, method)):
                done[i] = done[i].add(Answer.model_validate(answer))
        return [done[i] for i in range(len(traces))]

    def _salvage(self, jobs: Sequence[tuple[Trace, Method]]) -> None:
        """Replays each answer alone, from the replies that arrived. A local model's are not held."""
        self._replies.closed = True
        for trace, method in jobs if self._replies.values else ():
            with suppress(DecapError):
                self._save(trace, pipeline.run([trace], [method], self._models)[0])

    def _save(self, start: Trace, done: Trace) -> None:
        self._saved.put({_key(start, m): sealing.outcomes_of(said).model_dump() for m, said in done.answers.items()})


def _key(trace: Trace, method: Method) -> str:
    return hashlib.sha256(f"{method} {trace.model_dump_json()}".encode()).hexdigest()
