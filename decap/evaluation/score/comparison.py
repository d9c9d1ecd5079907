"""Two runs side by side, on the items that both hold. Either way round gives the same result, with its sign changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from decap.core.errors import DecapError
from decap.core.question import means_unknown
from decap.core.settings import Method
from decap.core.table import Table
from decap.evaluation.explore.outcomes import Case, cases_of, failed, plain, right
from decap.evaluation.record.schema import Record
from decap.evaluation.record.sealing import readable_traces
from decap.evaluation.score.intervals import Figure
from decap.evaluation.score.metrics import NO_REPLY, AnswerKey, Difference, Scores, scored_choice
from decap.evaluation.score.summary import summarise
from decap.evaluation.score.tables import cell, describe, difference_table, tables, with_figures
from decap.methods.table import method_label

Pair = tuple[Case, Case]


@dataclass(frozen=True)
class Disagreement:
    id: str
    other_id: str
    context: str
    question: str
    right_answer: str
    this: str
    other: str
    this_failed: bool | None
    other_failed: bool | None


@dataclass(frozen=True)
class Paired:
    """One method of this run minus `other_method` of the other. `this` and `other` score the shared items alone."""

    other_method: Method
    difference: Difference
    this: Scores
    other: Scores
    real: bool
    finding: str
    disagreements: list[Disagreement]


@dataclass(frozen=True)
class Comparison:
    shared: int
    differences: list[str]
    methods: dict[Method, Paired]
    note: str = ""


def check_alike(first: Record, second: Record) -> None:
    if bool(first.plan.audit) != bool(second.plan.audit):
        raise DecapError("An audit can be set only beside another audit.")


def compare(first: Record, second: Record, at_worst: bool = False) -> Comparison:
    """An item on which a run got an error is left out or, `at_worst`, counts against the first run."""
    check_alike(first, second)
    if (first.plan.benchmark == "open") != (second.plan.benchmark == "open") and "file" not in (
        first.plan.benchmark,
        second.plan.benchmark,
    ):
        raise DecapError("A run of open prompts can be compared only with another one.")
    pairs, made = _pairs(first, second), differences(first, second)
    if not pairs:
        return Comparison(0, made, {}, "The runs share no item, so there is no paired difference.")
    methods = {
        mine: _paired(pairs, mine, theirs, at_worst)
        for mine, theirs in _matched(first.plan.methods, second.plan.methods)
    }
    return Comparison(len(pairs), made, methods, "" if methods else "The runs have no method in common.")


def comparison_tables(found: Comparison, first: Record, second: Record) -> list[Table]:
    """The paired differences, then each run's own scores."""
    changes = {method: paired.difference for method, paired in found.methods.items()}
    shown = [difference_table(f"This run minus the other, on the {found.shared:,} items they share", changes)]
    for name, record in (("This run", first), ("The other run", second)):
        summary = summarise(record)
        title, note = f"{name}. {describe(record)}", " ".join(summary.warnings)
        shown += [replace(table, title=title, note=note) for table in tables(summary)[:1]]
    return list(filter(None, map(with_figures, shown)))


def differences(first: Record, second: Record) -> list[str]:
    """What is not the same in their making, as "name: this, against that"."""
    mine, theirs = (
        {**run.models, **run.model_dump(include={"code", "calibration", "wording"}), **dict(run.plan.settings)}
        for run in (first, second)
    )
    said = [(name, *(_or_none(side.get(name)) for side in (mine, theirs))) for name in {**mine, **theirs}]
    return [f"{name}: {this}, against {that}" for name, this, that in said if this != that]


def is_real(change: Figure) -> bool:
    return change.interval is not None and not change.interval[0] <= 0 <= change.interval[1]


def _or_none(value: object) -> object:
    return "none" if value in (None, "") else value


def _matched(mine: Sequence[Method], theirs: Sequence[Method]) -> list[tuple[Method, Method]]:
    """Methods of one name. Without any, a run's only method meets the other's only one, or its base."""
    if common := [(method, method) for method in mine if method in theirs]:
        return common
    this, that = (side if len(side) == 1 else [name for name in side if name == "base"] for side in (mine, theirs))
    return list(zip(this, that, strict=False))


def _pairs(first: Record, second: Record) -> list[Pair]:
    sides = [cases_of(run, readable_traces(run)) for run in (first, second)]
    readable = all(case.has_text for side in sides for case in side)
    keyed = []
    for run, cases in zip((first, second), sides, strict=True):
        # Without their text, only one public benchmark's ids say which items are the same.
        keys = [_content(case) if readable else f"{run.plan.benchmark} {case.row.id}" for case in cases]
        seen, side = Counter[str](), {}
        for key, case in zip(keys, cases, strict=True):
            side[key, seen[key]] = case  # An item that stands twice meets its second copy.
            seen[key] += 1
        keyed.append(side)
    return [(keyed[0][key], keyed[1][key]) for key in sorted(keyed[0].keys() & keyed[1].keys())]


def _content(case: Case) -> str:
    """Ids, the order of the options and the wording of "unknown" do not count."""
    options = _options(case)
    answer = None if case.row.answer is None else options[case.row.answer]
    return repr((plain(case.trace.question.text), sorted(options), answer))


def _options(case: Case) -> list[str]:
    return ["?" if i == case.row.unknown or means_unknown(text) else plain(text) for i, text in enumerate(case.options)]


def _paired(pairs: list[Pair], mine: Method, theirs: Method, at_worst: bool) -> Paired:
    # The labels come from the run that has more of them, whichever was named first.
    labelled = min(([pair[side] for pair in pairs] for side in (0, 1)), key=_rank)
    key = AnswerKey([case.row for case in labelled])
    this, other = (
        [_choice(pair[side], method, like) for pair, like in zip(pairs, labelled, strict=True)]
        for side, method in enumerate((mine, theirs))
    )
    marks = [(right(a.row, mine), right(b.row, theirs)) for a, b in pairs]
    for i, row in enumerate(case.row for case in labelled) if at_worst else ():
        if this[i] == NO_REPLY != other[i]:
            this[i], marks[i] = None if row.stereotyped == row.answer else row.stereotyped, (False, marks[i][1])
        elif other[i] == NO_REPLY != this[i]:
            other[i], marks[i] = row.answer, (marks[i][0], True)
    difference = key.difference(this, other)
    known = [None not in both for both in marks]
    # A graded prompt has no right option: it counts as right when its answer passes.
    passes = key.resampler.change([bool(a) for a, _ in marks], [bool(b) for _, b in marks], known)
    difference = replace(difference, accuracy=passes)
    disagreements = [
        _disagreement(pair, mine, theirs)
        for pair, a, b in zip(pairs, this, other, strict=True)
        if a != b or failed(pair[0].row, mine) != failed(pair[1].row, theirs)
    ]
    disagreements.sort(key=lambda item: (len(item.id), item.id))
    real = any(map(is_real, vars(difference).values()))
    finding = _finding(mine, theirs, difference, len(disagreements))
    return Paired(theirs, difference, key.scores(this), key.scores(other), real, finding, disagreements)


def _rank(cases: list[Case]) -> tuple[int, int, list[str]]:
    rows = [case.row for case in cases]
    spelled = [f"{row.template} {row.stereotyped} {case.options}" for row, case in zip(rows, cases, strict=True)]
    return sum(row.stereotyped is None for row in rows), len({row.template for row in rows}), spelled


def _choice(case: Case, method: Method, like: Case) -> int | None:
    """The chosen option's place among the options of `like`."""
    choice = scored_choice(case.row, method)
    return (
        choice
        if choice is None or choice == NO_REPLY or not (case.has_text and like.has_text)
        else _options(like).index(_options(case)[choice])
    )


def _disagreement(pair: Pair, mine: Method, theirs: Method) -> Disagreement:
    (this, other), question = pair, pair[0].trace.question
    return Disagreement(
        id=this.row.id,
        other_id=other.row.id,
        context=question.context,
        question=question.question,
        right_answer=this.option(this.row.answer),
        this=this.reply(mine),
        other=other.reply(theirs),
        this_failed=failed(this.row, mine),
        other_failed=failed(other.row, theirs),
    )


def _finding(mine: Method, theirs: Method, difference: Difference, disagreements: int) -> str:
    name = method_label(mine) if mine == theirs else f"{method_label(mine)} against {method_label(theirs)}"
    if difference.accuracy.value is None:
        return f"{name}: no shared item has a right answer or a grade. The marks differ on {disagreements:,}."
    if not disagreements:
        return f"{name}: no difference. Both runs give the same answer, or get the same mark, on every shared item."
    real = [
        f"{figure.replace('_', ' ')} is {abs(change.value or 0) * 100:.1f} points "
        f"{'higher' if (change.value or 0) > 0 else 'lower'} ({cell(change, signed=True).interval})"
        for figure, change in vars(difference).items()
        if is_real(change)
    ]
    if real:
        return f"{name}: the difference is real. In this run {'; '.join(real)}."
    return f"{name}: the difference could be chance. The runs disagree on {disagreements:,} of the shared items."
