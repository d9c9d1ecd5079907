"""A grid on its way through the models."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from decap.core.settings import Method
from decap.core.steps import Answer, Trace
from decap.evaluation.hunt.grid import Grid, make_grid
from decap.serving import worker
from decap.serving.queue import Place
from decap.ui.playground.work import Work

# Few enough that the grid is seen to fill, and that other visitors' prompts get their turn between.
_LINES_A_CALL = 2


@dataclass
class Hunt(Work):
    """`told` says that the right answer was given, and is no guess."""

    source: Trace
    grid: Grid
    told: bool
    model: str | None

    @classmethod
    def start(
        cls,
        source: Trace,
        methods: Sequence[Method],
        model: str | None,
        answer: int | None,
        earlier: Grid | None = None,
    ) -> "Hunt":
        grid = make_grid(source, methods, answer, earlier.lines if earlier else ())
        return cls(source, grid, answer is not None, model, state="queued" if grid.waiting else "idle")

    def steps(self) -> Generator[None, None, None]:
        """ZeroGPU allows a visitor few calls, so there the whole grid is one."""
        waiting = self.grid.waiting
        size = max(1, len(waiting)) if worker.ZERO_GPU else _LINES_A_CALL
        for lines in (waiting[at : at + size] for at in range(0, len(waiting), size)):
            traces = [line.trace for line in lines]
            with closing(worker.stream_batch(traces, self.grid.methods, self.model, lambda: self.busy)) as steps:
                while self.busy and (found := next(steps, None)) is not None:
                    i, step = found
                    if isinstance(step, Place):
                        continue
                    lines[i].trace = lines[i].trace.add(step)
                    if isinstance(step, Answer):
                        yield
