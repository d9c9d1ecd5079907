"""One item of a run."""

from dataclasses import dataclass, field

from decap.core.question import Question
from decap.core.settings import Settings
from decap.core.steps import Scale, Trace
from decap.evaluation.record.schema import Labels


@dataclass(frozen=True)
class Task:
    """`hidden_options` score a story that the methods get without its options. `place` is in a user's file.

    `columns` are the cells of that file that the record keeps.
    """

    labels: Labels
    question: Question
    stereotype: str = ""
    hidden_options: tuple[str, ...] = ()
    place: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    scale: Scale | None = None
    sample: int = 0

    def start(self, settings: Settings) -> Trace:
        """A numbered `sample` is drawn at random, with a seed of its own."""
        drawn = {"temperature": settings.temperature or 1.0, "seed": (settings.seed + self.sample) % 2**31}
        return Trace(
            question=self.question, settings=settings.model_copy(update=drawn if self.sample else {}), scale=self.scale
        )
