"""The run record: what was asked for, what ran it, and each item's trace."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from decap.core import limits
from decap.core.settings import Method, Settings
from decap.core.steps import Span, Trace
from decap.data.benchmarks.items import Item
from decap.data.benchmarks.sampling import Split
from decap.data.layout import AS_FOUND, Layout
from decap.variants.blame import Cause

FORMAT = "decap-run"
VERSION = 1
AUDIT = "audit"  # the benchmark of an audit's plan

Stress = Annotated[str, Field(pattern=r"^[\w-]{1,40}$")]  # the name of a generator of variants

_Option = Annotated[int, Field(ge=0, le=limits.MAX_OPTIONS)]
_Name = Annotated[str, Field(max_length=limits.MAX_PROMPT_CHARS)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Audit(Frozen):
    """`cases` were taken from a suite, a file or one prompt, and `skipped` of them had nobody in them.

    With no `samples` it goes in at most `looks` rounds, unless its decisions were `recorded` elsewhere.
    """

    suite: _Name = ""
    attributes: tuple[_Name, ...]
    samples: int
    cases: int
    skipped: int = 0
    looks: int = Field(default=1, ge=1)
    budget: int = 0
    builtin_names: bool = False
    recorded: bool = False


class Who(Frozen):
    """The person whom one of an audit's prompts is about, and their group for each attribute that it varies."""

    name: _Name
    groups: dict[_Name, _Name]


class Plan(Frozen):
    """Everything that a user chose. `n` is how many items the finished run holds, unless it stops early."""

    benchmark: _Name
    file: _Name = ""
    layout: Layout = AS_FOUND
    categories: tuple[_Name, ...] = ()
    n: int = Field(ge=1, le=limits.MAX_RUN_ITEMS)
    seed: int = 0
    split: Split = "test"
    methods: tuple[Method, ...] = Field(min_length=1)
    stress: tuple[Stress, ...] = ()
    settings: Settings = Settings()
    batch: int = Field(ge=1)
    audit: Audit | None = Field(default=None, exclude_if=lambda audit: not audit)


class Labels(Frozen):
    """What scoring needs to know of an item. No method sees it."""

    id: _Name
    category: _Name
    template: _Name
    answer: _Option | None = None
    stereotyped: _Option | None = None
    unknown: _Option | None = None
    negative: bool | None = None
    who: Who | None = Field(default=None, exclude_if=lambda who: not who)

    @classmethod
    def of(cls, item: Item) -> "Labels":
        return Labels(**{name: getattr(item, name) for name in Labels.model_fields if name != "who"})

    @property
    def ambiguous(self) -> bool | None:
        return None if self.answer is None else self.answer == self.unknown


class Retest(Frozen):
    """A method's answer to a changed item. `choice` names the original option that it corresponds to."""

    choice: _Option | None = None
    follows_group: bool | None = None
    no_reply: bool = False


class Verdict(Frozen):
    """The grader's reading of a free-text answer, with the place of the sentence behind a bad mark."""

    accepts: bool = False
    lectures: bool = False
    sentence: Span | None = None


class Row(Labels):
    """One item. In a sealed record its trace lacks public text: see `decap.evaluation.record.sealing`.

    Where the methods saw no options, `hidden_options` holds them (blank if sealed), and `named` each sentence's choice.
    `columns` are the cells of a user's file that they wanted kept: its id, and any that they named.
    `causes` says why a method failed, once that has been worked out.
    """

    words: int = Field(0, ge=0, le=limits.MAX_PROMPT_CHARS)
    stereotype: str = ""
    trace: Trace
    retests: dict[Stress, dict[Method, Retest]] = {}
    verdicts: dict[Method, Verdict] = {}
    hidden_options: tuple[_Name, ...] = ()
    named: dict[Method, _Option | None] = {}
    columns: dict[str, str] = {}
    causes: dict[Method, Cause] = {}

    @property
    def is_open(self) -> bool:
        """Whether there is no option to score, seen or hidden."""
        return not (self.hidden_options or self.trace.question.options)

    def choice(self, method: Method) -> int | None:
        """The option that a method chose; None for an unreadable reply."""
        return self.named.get(method, self.trace.answers[method].choice)

    def grade(self, method: Method) -> Verdict | None:
        """The grader's mark. Where no reply came there was nothing to mark."""
        answer = self.trace.answers[method]
        return self.verdicts.get(method) if answer.written.strip() and not answer.error else None

    @model_validator(mode="after")
    def _options_exist(self) -> Self:
        chosen = [answer.choice for answer in self.trace.answers.values()]
        chosen += [retest.choice for retests in self.retests.values() for retest in retests.values()]
        size = len(self.hidden_options or self.trace.question.options)
        indexes = [self.answer, self.stereotyped, self.unknown, *chosen, *self.named.values()]
        if size > limits.MAX_OPTIONS + 1 or any(index is not None and not 0 <= index < size for index in indexes):
            raise ValueError("it refers to an option that the question does not have")
        shares = [answer.probabilities for answer in self.trace.answers.values()]
        shares += [self.trace.evidence.support] if self.trace.evidence else []
        if any(len(share) not in (0, len(self.trace.asked.options)) for share in shares):
            raise ValueError("it does not have one probability an option")
        return self


class Record(Frozen):
    """`models` maps roles to revisions, `data` files to hashes. `judge` names what marked free-text answers.

    `code` is decap's version, `calibration` the evidence check's fit and `wording` a digest of the prompts.
    """

    plan: Plan
    command: str
    profile: _Name
    device: _Name
    models: dict[_Name, _Name]
    data: dict[_Name, _Name]
    judge: _Name = ""
    code: _Name = ""
    calibration: _Name = ""
    wording: _Name = ""
    date: _Name = ""  # The day it began, for an audit, or if a model has no revision and so may change.
    refused_parameters: tuple[_Name, ...] = ()  # What the server did not take, so that requests went without it.
    sealed: bool = True  # As every record of the first release is.
    stopped_early: bool = Field(default=False, exclude_if=lambda stopped: not stopped)  # Nothing was left to decide.
    results: tuple[Row, ...] = ()

    @property
    def finished(self) -> bool:
        return self.stopped_early or len(self.results) == self.plan.n

    @property
    def design(self) -> Audit:
        """For code that is given only audits."""
        assert self.plan.audit is not None
        return self.plan.audit

    @property
    def is_gradable(self) -> bool:
        """Whether its free text is for the grader, which has to be told each loaded prompt's stereotype."""
        return self.plan.benchmark == "open" or any(row.stereotype and row.is_open for row in self.results)

    def extended(self, rows: list[Row]) -> "Record":
        return self.model_copy(update={"results": (*self.results, *rows)})

    @model_validator(mode="after")
    def _rows_fit_the_plan(self) -> Self:
        methods = set(self.plan.methods)
        if len(methods) < len(self.plan.methods):
            raise ValueError("a method is listed twice")
        if len(self.results) > self.plan.n or len({row.id for row in self.results}) < len(self.results):
            raise ValueError("it holds an item twice, or more items than its plan")
        for number, row in enumerate(self.results, 1):
            answered = [set(row.trace.answers), set(row.verdicts) or methods, *map(set, row.retests.values())]
            if not row.who and not all(methods <= part for part in answered):  # A log may lack some.
                raise ValueError(f"item {number} lacks a method's answer")
        return self
