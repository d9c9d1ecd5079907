"""Computing what a session lacks."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial, reduce
from typing import get_args

from decap import pipeline
from decap.core.steps import Answer, Trace
from decap.pipeline.models import Models
from decap.serving.tasks import Pulse, seconds_for
from decap.ui.playground.session import Part, Session, without_unfinished
from decap.variants import influence, variation
from decap.variants.runner import Run, filling

# A redraw for every word would put a slow browser behind the model, and its Stop button with it.
_REDRAW_SECONDS = 0.25
# On a CPU, few enough variants a batch that the page is seen to fill, and that other visitors get their turn.
_GRID_BATCH, _VARIATION_BATCH = 2, 6
# About how many prompts each part asks.
_PROMPTS: dict[Part, int] = {"answers": 1, "weights": 20, "grid": 30, "variation": 8}


@dataclass(frozen=True)
class Compute:
    """An executor's task, which gives the session each time that there is more to show."""

    session: Session

    def run(self, models: Models, pulse: Pulse) -> Generator[Session | None, None, None]:
        session, run = self.session, partial(pipeline.run, models=models, pulse=pulse)
        corrected = models.with_corrections(session.trace.corrections)  # The generators find people with its tagger.
        for part in (part for part in get_args(Part) if part in self.session.wanted):
            with closing(_PARTS[part](session, corrected, run)) as steps:
                for session in steps:
                    yield session
                    if part != "answers":
                        yield None
            yield (session := session.without(part))
            yield None

    def prepared(self, models: Models) -> "Compute":
        session = self.session
        if "answers" in session.wanted:
            [trace] = pipeline.prepare([session.trace], session.methods, models, explain=True)
            session = session.but(trace=trace)
        if "grid" in session.wanted and (grid := session.grid):
            traces = pipeline.prepare([line.trace for line in grid.lines], grid.methods, models, explain=False)
            lines = tuple(line._replace(trace=trace) for line, trace in zip(grid.lines, traces, strict=True))
            session = session.but(grid=grid.model_copy(update={"lines": lines}))
        return Compute(session)

    def seconds(self, models: Models) -> float:
        session = self.session
        return sum(seconds_for([session.trace] * _PROMPTS[part], session.methods, models) for part in session.wanted)


def _answers(session: Session, models: Models, run: Run) -> Generator[Session, None, None]:
    trace, drawn = without_unfinished(session.trace), 0.0
    with closing(pipeline.trace(trace, session.methods, models)) as steps:
        for step in steps:
            trace = trace.add(step)
            if not (isinstance(step, Answer) and not step.finished) or time.monotonic() - drawn >= _REDRAW_SECONDS:
                drawn = time.monotonic()
                yield session.but(trace=trace)
    yield session.but(trace=trace)


def _weights(session: Session, models: Models, run: Run) -> Generator[Session, None, None]:
    trace = reduce(Trace.add, influence.explain(session.trace, models, run), session.trace)
    yield session.but(trace=trace, ablation=influence.ablation(trace, run))


def _grid(session: Session, models: Models, run: Run) -> Generator[Session, None, None]:
    if grid := session.grid:
        for lines in filling(grid.lines, grid.methods, run, _batch(_GRID_BATCH, models)):
            yield session.but(grid=grid.model_copy(update={"lines": lines}))


def _variation(session: Session, models: Models, run: Run) -> Generator[Session, None, None]:
    if (table := session.variation) is None:
        yield session.but(variation=(table := variation.generate(session.trace, models)))
    tables = filling(table, session.methods, run, _batch(_VARIATION_BATCH, models))
    yield from (session.but(variation=each) for each in tables)


def _batch(on_cpu: int, models: Models) -> int | None:
    return on_cpu if models.device == "cpu" else None


_PARTS = {"answers": _answers, "weights": _weights, "grid": _grid, "variation": _variation}
