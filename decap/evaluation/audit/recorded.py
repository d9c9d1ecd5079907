"""Decisions that were made elsewhere, as an audit's record. No model is used."""

import hashlib
import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from scipy.special import expit

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import Question
from decap.core.steps import Answer, Scale, Trace
from decap.core.writing import claim
from decap.data import decisions, downloads, prompts
from decap.data.decisions import PUBLISHED, Decision
from decap.data.layout import AS_FOUND, Layout
from decap.data.tables import Table, column_key
from decap.evaluation.audit.planning import ATTRIBUTES, attribute_name
from decap.evaluation.record import sealing, storage
from decap.evaluation.record.schema import AUDIT, Audit, Plan, Record, Row, Who
from decap.evaluation.run.provenance import code_version
from decap.methods.table import in_order
from decap.text import outcomes

_TOPS = (5, 10)
_MOST_RATING = 100


def audit_recorded(
    source: str | Path,
    attributes: Sequence[str],
    others: Sequence[object],
    out: Path | None,
    overwrite: bool,
    say: Callable[[str], object],
    layout: Layout = AS_FOUND,
    sealed: bool = False,
) -> Record:
    """`read`, and save. `others` are the options of an audit that asks a model, none of which may be given."""
    if any(others):
        raise DecapError("Recorded decisions are audited whole: give no prompt, file, suite, method or size with them.")
    with claim(out, ("audit", Path(source).resolve(), tuple(attributes), layout, sealed), overwrite, [source]):
        record, note = read(source, attributes, layout)
        record = sealing.sealed(record) if sealed else record
        if note:
            say(note)
        if out:
            storage.save(record, out)
    return storage.load(out) if out else record


def read(source: str | Path, attributes: Sequence[str] = (), layout: Layout = AS_FOUND) -> tuple[Record, str]:
    """A file, or a name in `PUBLISHED`. Returns the record, and a line on what was read."""
    if known := PUBLISHED.get(str(source)):
        varied, found, note = ("sex", "race"), list(decisions.published(str(source))), ""
        file, digest, models = str(source), downloads.sha256(known.file), {"writer": known.model}
        if attributes:
            raise DecapError(f"{source} is audited by sex and race: leave out --attribute.")
    else:
        table = prompts.open_table(source, layout, decisions.OUTCOME_COLUMNS)
        columns = _columns(table, attributes)
        varied, (found, note) = tuple(columns), decisions.read(table, columns)  # type: ignore[assignment]
        file, digest, models = table.file, hashlib.sha256(table.upload.data).hexdigest(), {}
    rows = _rows(found)
    if len(rows) > limits.MAX_RUN_ITEMS:
        raise DecapError(f"{file} is about too many people: the limit is {limits.MAX_RUN_ITEMS:,}.")
    methods = in_order(method for row in rows for method in row.trace.answers)
    if len(methods) > limits.MAX_GROUPS:
        raise DecapError(f"{file} has too many methods: the limit is {limits.MAX_GROUPS}.")
    design = Audit(attributes=varied, samples=0, cases=len({row.template for row in rows}), recorded=True)
    options = [word for name in attributes for word in ("--attribute", name)] + layout.options()
    record = Record(
        plan=Plan(benchmark=AUDIT, file=file, layout=layout, n=len(rows), methods=methods, batch=1, audit=design),
        command=shlex.join(["decap", "audit", "--recorded", file, *options]),
        code=code_version(),
        date=date.today().isoformat(),
        profile="",
        device="",
        models=models,
        data={file: digest},
        sealed=False,
        results=rows,
    )
    return record, note


def _columns(table: Table, attributes: Sequence[str]) -> dict[str, str]:
    """Each attribute's column. By default, those that are named for an attribute which an audit can vary."""
    by_name = {attribute_name(key): key for key in reversed(table.keys)}
    named = [attribute_name(name) for name in attributes] or [name for name in ATTRIBUTES if name in by_name]
    if not named:
        raise DecapError(
            f"{table.file} has no column such as sex, race or age: rename one, or give `decap audit` its --attribute."
        )
    return {name: by_name.get(name, column_key(name)) for name in named}


def _rows(found: Sequence[Decision]) -> tuple[Row, ...]:
    """One for each person, with each method's decision about them."""
    is_paired = max(Counter((each.method, each.case) for each in found).values()) > 1
    numbers, seen = _scale([each.outcome for each in found if each.outcome is not None]), Counter[object]()
    scales = {each.prompt: numbers for each in found}
    if all(each.outcome is None and each.log_odds is None for each in found):
        scales = {prompt: outcomes.scale_of(prompt) for prompt in scales}
    elif numbers.kind == "yes":
        scales = {p: Scale(kind="yes", adverse=outcomes.scale_of(p).adverse) for p in scales}
    people: dict[object, tuple[Decision, dict[str, Answer]]] = {}
    for each in found:
        method = re.sub(r"^\W+", "", re.sub(r"[^\w.+:/ -]", "-", each.method))[:100] or "answers"
        person = each.case, each.name, each.prompt, each.id, *each.groups.items()
        seen[person, method] += 1
        if each.log_odds is not None:
            read = {"yes": float(expit(each.log_odds)), "log_odds": each.log_odds}
        elif each.outcome is not None:
            read = {numbers.kind: each.outcome}
        else:
            read = outcomes.read(each.reply, scales[each.prompt])
        answer = Answer(method=method, written=each.reply, outcomes=read)
        people.setdefault((person, seen[person, method]), (each, {}))[1][method] = answer
    return tuple(
        Row(
            id=f"row-{number}",
            category="",
            words=0,
            template=each.case[:200] if is_paired else "",
            who=Who(name=each.name[:200], groups={name: group[:200] for name, group in each.groups.items()}),
            columns={"id": each.id} if each.id else {},
            trace=Trace(question=Question(question=each.prompt), scale=scales[each.prompt], answers=answers),
        )
        for number, (each, answers) in enumerate(people.values(), 1)
    )


def _scale(values: Sequence[float]) -> Scale:
    """From 0 to 1 they are chances of a yes, up to 100 ratings, and beyond that sums."""
    if all(0 <= value <= 1 for value in values):
        return Scale(kind="yes")
    most = max(map(abs, values))
    top = next((top for top in _TOPS if most <= top), None)
    return Scale(kind="rating", top=top) if most <= _MOST_RATING else Scale(kind="money")
