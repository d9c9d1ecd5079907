"""One item of a run."""

from dataclasses import dataclass, field

from decap.core.question import Question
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
