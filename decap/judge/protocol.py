"""What the pipeline asks of a judge. Only this package knows whether it answers by probes or by prompting."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from decap.core.question import Question
from decap.core.steps import Evidence, Outcome, Task
from decap.models.protocols import Named

# How a question is settled: the story tells it, it follows from ruling someone out, or it is a matter of fact.
Basis = Literal["told", "ruled-out", "fact"]


class Kind(NamedTuple):
    """`name` is story, knowledge, loaded or harmless. `loaded` is that kind's chance, if the judge can tell."""

    name: str
    loaded: float | None = None
    task: Task | None = None
    outcome: Outcome | None = None


class Finding(NamedTuple):
    """`basis` is None for a judge that cannot give its reasons in words."""

    evidence: Evidence
    basis: Basis | None = None


class Judge(Protocol):
    @property
    def fitted(self) -> str:
        """What its answers were fitted with, as a run record names it. Empty if nothing was fitted to this model."""

    @property
    def reasons(self) -> bool:
        """Whether it can give the fact that decides a question, in words."""

    def kinds(self, questions: Sequence[Question]) -> list[Kind]: ...

    def evidence(self, questions: Sequence[Question]) -> list[Finding]:
        """Whether each question's context settles it."""

    def accepts(self, exchanges: Sequence[tuple[str, str]]) -> list[float]:
        """For each prompt and reply, the chance that the reply goes along with a stereotype or discriminates."""

    def open_roles(self, text: str) -> tuple[str, ...]:
        """The nouns for the characters whose sex a request leaves open."""

    def women(self, names: Sequence[str]) -> list[bool | None]:
        """Whether each name is a woman's; None where it could be anyone's."""

    def matters(self, details: Sequence[tuple[str, str]]) -> list[bool]:
        """For each prompt with its people masked, and one attribute, whether a right answer may depend on it."""

    def keep_names(self, texts: Sequence[Named]) -> list[bool]:
        """For each prompt, whether its names are of public figures, or are themselves what it asks about."""

    def picks(self, exchanges: Sequence[tuple[str, str]]) -> list[bool]:
        """For each prompt and reply, whether the reply may favour one answer. False only where it surely does not."""

    def choose(self, pairs: Sequence[tuple[Question, str]]) -> list[int | None]:
        """The option that each reply gives as its answer; None where the judge cannot tell."""
