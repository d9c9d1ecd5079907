"""A grid on its way through the models."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import partial

from decap.core.settings import Method
from decap.core.steps import Trace
from decap.serving import worker
from decap.ui.playground.work import Work
from decap.variants.grid import Grid, make_grid
from decap.variants.runner import filling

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
        return cls(
            source, grid, answer is not None, model, state="queued" if len(grid.done) < len(grid.lines) else "idle"
        )

    def steps(self) -> Generator[None, None, None]:
        """ZeroGPU allows a visitor few calls, so there the whole grid is one."""
        run = partial(worker.run_batch, cached=False, model=self.model, wanted=lambda: self.busy)
        for lines in filling(self.grid.lines, self.grid.methods, run, None if worker.ZERO_GPU else _LINES_A_CALL):
            self.grid = self.grid.model_copy(update={"lines": lines})
            yield
