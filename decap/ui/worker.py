"""The only place where the page touches models."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from decap import pipeline
from decap.kit import Kit
from decap.settings import Method
from decap.steps import Flag, Step, Trace

_kit: Kit | None = None


def setup(kit: Kit) -> None:
    global _kit
    _kit = kit


def kit() -> Kit:
    if _kit is None:
        raise RuntimeError("worker.setup(kit) has not been called.")
    return _kit


def stream(trace: Trace, methods: Sequence[Method]) -> Iterator[Step]:
    with closing(pipeline.steps([trace], methods, kit(), watch=True)) as steps:
        for _, step in steps:
            yield step


def run_batch(traces: Sequence[Trace], methods: Sequence[Method], cached: bool) -> list[Trace]:
    return pipeline.run(traces, methods, kit().cached() if cached else kit())


def flag(texts: Sequence[str], explain: bool = False) -> list[Flag]:
    return kit().detector.flag(texts, explain=explain)
