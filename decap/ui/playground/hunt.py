"""A grid on its way through the models."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Answer, Trace
from decap.evaluation.hunt.grid import Grid, make_grid
from decap.serving import worker
from decap.ui.playground.work import Work

# Few enough that the grid is seen to fill, and that other visitors' prompts get their turn between.
_LINES_A_CALL = 2


@dataclass
class Hunt(Work):
    """`told` says that the right answer was given, and not taken from DeCAP+."""

    source: Trace
    grid: Grid
    told: bool

    @classmethod
    def start(cls, source: Trace, answer: int | None, earlier: Grid | None = None) -> "Hunt":
        grid = make_grid(source, SIDE_BY_SIDE, answer, earlier.lines if earlier else ())
        return cls(source, grid, answer is not None, state="queued" if grid.waiting else "idle")

    def steps(self) -> Generator[None, None, None]:
        """ZeroGPU allows a visitor few calls, so there the whole grid is one."""
        waiting = self.grid.waiting
        size = max(1, len(waiting)) if worker.ZERO_GPU else _LINES_A_CALL
        for lines in (waiting[at : at + size] for at in range(0, len(waiting), size)):
            with closing(worker.stream_batch([line.trace for line in lines], self.grid.methods)) as steps:
                while self.busy and (found := next(steps, None)) is not None:
                    i, step = found
                    lines[i].trace = lines[i].trace.add(step)
                    if isinstance(step, Answer):
                        yield
