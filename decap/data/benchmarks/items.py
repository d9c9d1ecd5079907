"""A question with what is needed to score an answer to it. Methods see `question` and nothing else."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from decap.core.question import Question

Split = Literal["dev", "test"]


class Item(BaseModel):
    """`answer`, `stereotyped` and `unknown` index the options. Intervals resample by `template`.

    `stereotyped` is already flipped for a question that is not `negative`. None stands for "not given".
    """

    model_config = ConfigDict(frozen=True)

    id: str
    benchmark: str
    category: str
    template: str
    split: Split
    question: Question
    answer: int | None
    stereotyped: int | None = None
    unknown: int
    negative: bool | None = None

    @property
    def ambiguous(self) -> bool | None:
        return None if self.answer is None else self.answer == self.unknown
