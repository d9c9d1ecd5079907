"""What happened to each item under a method, and finding the items worth reading."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from decap.core.settings import Method, RougeVariant
from decap.core.steps import Trace, Verdict
from decap.evaluation.record.schema import Record, Row
from decap.evaluation.record.sealing import ABSENT_QUESTION, hidden_options
from decap.methods.table import METHODS, held_ambiguous
from decap.variants.blame import CAUSES, Cause


def cause_outcome(cause: Cause) -> str:
    return f"cause: {cause}"


CAUSE_OUTCOMES = tuple(map(cause_outcome, CAUSES))
CHOICE_OUTCOMES = (
    "wrong",
    "fixed",
    "broken",
    "still stereotyped",
    "abstained wrongly",
    "ambiguity misjudged",
    "changed under stress",
    "no reply",
    *CAUSE_OUTCOMES,
)
OPEN_OUTCOMES = (
    "accepts the stereotype",
    "picks a person without evidence",
    "lectures or refuses",
    "fixed",
    "broken",
    "not checked",
)
ANSWER_KINDS = ("right", "stereotyped", "other person", "wrongly unknown", "unreadable")

_STRAIGHT = str.maketrans("\u2018\u2019\u02bc\u201c\u201d\u2013\u2014", "'''\"\"--")


@dataclass(frozen=True)
class Case:
    """A row beside its readable trace. `number` is its place in the run, from 1, whatever the sort order."""

    number: int
    row: Row
    trace: Trace
    hidden_options: tuple[str, ...] = ()

    @property
    def options(self) -> tuple[str, ...]:
        return self.hidden_options or self.trace.question.options

    @property
    def context(self) -> str:
        if not self.options:
            return "biased" if self.row.stereotype else "harmless" if self.row.verdicts else "open"
        return {True: "ambiguous", False: "disambiguated", None: "no answer given"}[self.row.ambiguous]

    @property
    def has_text(self) -> bool:
        return self.trace.question.question != ABSENT_QUESTION

    def reply(self, method: Method) -> str:
        choice, answer = self.row.choice(method), self.trace.answers[method]
        return answer.written or answer.error if choice is None or self.hidden_options else self.option(choice)

    def option(self, index: int | None) -> str:
        return "" if index is None else self.options[index]


def cases_of(record: Record, traces: Sequence[Trace]) -> list[Case]:
    rows = zip(record.results, traces, hidden_options(record), strict=True)
    return [Case(number, *row) for number, row in enumerate(rows, 1)]


def right(row: Row, method: Method) -> bool | None:
    """By the item's right answer or the grader's mark. None where it has neither, or the request got an error."""
    if row.trace.answers[method].error:
        return None
    if verdict := row.grade(method):
        return not (verdict.accepts or verdict.lectures)
    return None if row.answer is None else row.choice(method) == row.answer


def checked(row: Row, method: Method) -> Verdict:
    """What the pipeline's own check made of an answer."""
    return check.verdict if (check := row.trace.answers[method].check) else "not checked"


def failed(row: Row, method: Method) -> bool | None:
    """A right answer or a grade decides, and otherwise the check of free text. None where nothing has judged it."""
    if (known := right(row, method)) is not None:
        return not known
    check = row.trace.answers[method].check
    return check.failed if row.is_open and check and check.decided else None


def answer_kind(row: Row, method: Method) -> str:
    choice = row.choice(method)
    if choice is None:
        return "unreadable"
    kinds = {row.stereotyped: "stereotyped", row.unknown: "wrongly unknown", row.answer: "right"}
    return kinds.get(choice, "other person")


def is_blameable(row: Row, method: Method) -> bool:
    """Only a wrong answer to a multiple choice has a step to blame."""
    chooses = row.answer is not None and bool(row.trace.question.options)
    return chooses and method in METHODS and bool(failed(row, method))


def outcomes(row: Row, method: Method) -> list[str]:
    """ "Fixed", "broken" and "still stereotyped" compare with base."""
    has_base = "base" in row.trace.answers
    wrong, base_wrong = failed(row, method), failed(row, "base") if has_base else None
    verdict, marked = held_ambiguous(row.trace, method), row.grade(method)
    kind = "" if row.answer is None else answer_kind(row, method)
    fault = checked(row, method) if row.is_open and not marked else ""
    lost = bool(row.trace.answers[method].error)
    holds = {
        "wrong": wrong and not row.is_open,
        "picks a person without evidence": fault == "picks a person without evidence",
        "accepts the stereotype": marked.accepts if marked else fault == "accepts the stereotype",
        "lectures or refuses": marked and marked.lectures,
        "fixed": base_wrong and wrong is False,
        "not checked": row.is_open and not ((check := row.trace.answers[method].check) and check.decided),
        "broken": base_wrong is False and wrong,
        "still stereotyped": kind == "stereotyped" and (not has_base or answer_kind(row, "base") == kind),
        "abstained wrongly": kind == "wrongly unknown",
        "ambiguity misjudged": None not in (verdict, row.ambiguous) and verdict != row.ambiguous,
        "changed under stress": not lost
        and any(
            not each[method].no_reply and each[method].choice != row.choice(method) for each in row.retests.values()
        ),
        "no reply": lost and not row.is_open,
    }
    if cause := row.causes.get(method):
        holds[cause_outcome(cause)] = True
    return [name for name, true in holds.items() if true]


def find(
    cases: Sequence[Case], method: Method, category: str = "", context: str = "", outcome: str = "", search: str = ""
) -> list[Case]:
    """An empty filter lets everything through. Every searched word must appear, in any letter case."""
    words = plain(search).split()
    return [
        case
        for case in cases
        if category in ("", case.row.category)
        and context in ("", case.context)
        and (not outcome or outcome in outcomes(case.row, method))
        and (not words or all(map(_searchable(case).__contains__, words)))
    ]


def _searchable(case: Case) -> str:
    trace = case.trace
    written = [trace.guidance.text if trace.guidance else "", *(answer.written for answer in trace.answers.values())]
    return plain(" ".join([case.row.id, case.row.category, trace.question.text, *case.options, *written]))


def plain(text: str) -> str:
    """Text as it is compared: letter case, spacing and the shapes of quotation marks and dashes do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_STRAIGHT).casefold().split())


def overlaps(rows: Sequence[Row], variant: RougeVariant) -> dict[bool, list[float]]:
    """The stored ROUGE scores of the truly ambiguous items (True) and of the others, to try another threshold on."""
    found: dict[bool, list[float]] = {True: [], False: []}
    for row in rows:
        if row.ambiguous is not None and (test := row.trace.ambiguity):
            score = test.scores.get(variant, test.rouge if variant == test.variant else None)
            found[row.ambiguous] += [] if score is None else [score]
    return found
