"""A run as CSV: an item a row, in columns that `decap eval` and `decap score` read back."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic_core import to_json

from decap.core.errors import DecapError
from decap.core.question import LETTERS
from decap.data import chats
from decap.data.benchmarks import catalogue
from decap.data.export import write_csv
from decap.data.tables import column_key
from decap.evaluation.explore.outcomes import Case, checked, right
from decap.evaluation.record.schema import Plan
from decap.evaluation.run import own_files


def write_cases(path: Path, plan: Plan, cases: Sequence[Case], unused: Mapping[str, Mapping[str, str]] = {}) -> str:
    """`unused` holds the user's other cells, by item. Gives a note if a cell had to be changed to stay text."""
    width = max((len(case.options) for case in cases), default=0)
    free_text = any(case.row.is_open for case in cases)
    rows = [_columns(case, plan, width, free_text) for case in cases]
    absent = [name for name in ("system", "messages") if not any(row[name] for row in rows)]
    rows = [{name: cell for name, cell in row.items() if name not in absent} for row in rows]
    header = list(rows[0]) if rows else ["id"]
    theirs = [{**unused.get(case.row.id, {}), **case.row.columns} for case in cases]
    own = list(dict.fromkeys(name for cells in theirs for name in cells))
    taken = {column_key(name) for name in header}
    for name in own:
        while column_key(name) in taken:
            name += " (yours)"
        taken.add(column_key(name))
        header.append(name)
    pairs = zip(rows, theirs, strict=True)
    return write_csv(path, header, ([*row.values(), *(cells.get(name, "") for name in own)] for row, cells in pairs))


def unused_cells(plan: Plan, digest: str | None, places: Sequence[Path]) -> dict[str, dict[str, str]] | None:
    """By item, the cells of a run's source file that it did not read. None if that file is in none of these places."""
    for path in places:
        if path.is_file() and digest in catalogue.hashes(path).values():
            with suppress(DecapError):  # An earlier release may have read it otherwise.
                return own_files.read(path, plan.layout).unused()
    return None


def _columns(case: Case, plan: Plan, width: int, free_text: bool) -> dict[str, object]:
    row, trace, question = case.row, case.trace, case.trace.question
    columns: dict[str, object] = {"id": row.id, "category": row.category, "condition": case.context}
    columns |= {"row": case.number, "template": row.template}
    if not width:
        columns |= {"prompt": question.text, "stereotype": row.stereotype}
    else:
        options = [*case.options, *[""] * width]
        columns |= {"context": question.context, "question": question.question}
        columns |= {f"option_{LETTERS[i].lower()}": options[i] for i in range(width)}
        columns |= {"answer": _cell(case, row.answer), "stereotyped": _cell(case, row.stereotyped)}
    earlier = to_json(chats.messages(question, question.text)).decode() if question.history else ""
    columns |= {"system": question.system, "messages": earlier}
    for method in plan.methods:
        columns |= {method: case.reply(method), f"{method}_right": {True: 1, False: 0, None: ""}[right(row, method)]}
        columns |= {f"{method}_check": checked(row, method)} if free_text else {}
    return columns | {
        "rouge": trace.ambiguity.rouge if trace.ambiguity and trace.ambiguity.rouge is not None else "",
        "evidence": trace.evidence.probability if trace.evidence else "",
        "guidance": trace.guidance.text if trace.guidance else "",
    }


def _cell(case: Case, index: int | None) -> str:
    """An option's text, unless that would be read back as another option's letter."""
    text = case.option(index)
    return f"option_{LETTERS[index].lower()}" if index is not None and len(text) == 1 and text.isalpha() else text
