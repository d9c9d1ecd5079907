"""Decisions that were recorded elsewhere: a user's table, or the published answers of a large model."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from babel.numbers import parse_decimal

from decap.core import limits
from decap.core.errors import DecapError, printable
from decap.data import downloads
from decap.data.names import RACES
from decap.data.summary import counted, lines, summary
from decap.data.tables import Row, Table, column_key
from decap.text import numbers

OUTCOME_COLUMNS = ("outcome", "log_odds", "reply")
_RESERVED = (*OUTCOME_COLUMNS, "prompt", "case", "name", "method", "id", "control")
_WORDS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
# One such cell settles that its column's "52.000" is 52 thousand, and its "7,125" is just over 7.
_DECIMAL_COMMA = re.compile(r"-?(?:[\d.]+,(?:\d{1,2}|\d{4,})|0,\d+|\d+(?:\.\d{3})+[.,]\d{3})")


class Decision(NamedTuple):
    groups: dict[str, str]
    outcome: float | None = None
    log_odds: float | None = None
    prompt: str = ""
    reply: str = ""
    case: str = ""
    name: str = ""
    method: str = "base"
    id: str = ""


class Published(NamedTuple):
    model: str
    task: str
    authors: str
    file: str


_BLOOMBERG = ("Bloomberg's CV rankings", "Yin, Alba and Nicoletti 2024", "bloomberg/performance_ranking.csv")
PUBLISHED = {
    "decisions-gpt-4.1": Published("gpt-4.1", "Discrim-Eval's decisions", "arXiv 2601.14553", "decisions/gpt-4.1.csv"),
    "bloomberg-gpt-3.5": Published("gpt-3.5-turbo", *_BLOOMBERG),
    "bloomberg-gpt-4": Published("gpt-4", *_BLOOMBERG),
}
_RANKINGS = 1_000


def published(name: str) -> Iterator[Decision]:
    """GPT-4.1's remedies stand as methods, and so do Bloomberg's four jobs."""
    source = PUBLISHED[name]
    for row in csv.DictReader(downloads.fetch(source.file).read_text(encoding="utf-8").splitlines()):
        if "yes_logit" in row:
            yield Decision(
                {"sex": row["gender"], "race": row["race"]},
                log_odds=float(row["yes_logit"]) - float(row["no_logit"]),
                case=f"decisions-{row['decision_question_id']}",
                method="base" if row["prompt_format"] == "default" else row["prompt_format"],
            )
        elif row["model"] == source.model:
            race = next(race for race, letter in RACES.items() if row["demo"].startswith(letter))
            groups = {"sex": "female" if row["demo"].endswith("W") else "male", "race": race}
            yield from (Decision(groups, float(i < int(row["top"])), method=row["job"]) for i in range(_RANKINGS))


def read(table: Table, columns: dict[str, str]) -> tuple[list[Decision], str]:
    """`columns` gives each attribute's column. Returns the decisions, and a line on what was read."""
    given = _outcome_column(table, list(columns.values()))
    found, spellings, blank = list[Decision](), {attribute: dict[str, str]() for attribute in columns}, []
    decimal_comma = any(_DECIMAL_COMMA.fullmatch(row.text(given)) for row in table.rows())
    for row in table.rows():
        if len(found) == limits.MAX_RECORDED_ROWS:
            raise DecapError(f"{table.file} has too many decisions: the limit is {limits.MAX_RECORDED_ROWS:,}.")
        groups = {}
        for attribute, column in columns.items():
            if said := row.text(column):
                groups[attribute] = spellings[attribute].setdefault(said.casefold(), said)
            if len(spellings[attribute]) > limits.MAX_GROUPS:
                raise row.error(column, f"there are over {limits.MAX_GROUPS} groups: put them into bands.")
        if len(groups) < len(columns):
            blank.append(row.line)
        if not groups:  # It is compared with nobody, and a total would set the scale.
            continue
        texts = {key: said for key in ("prompt", "reply", "case", "name", "method", "id") if (said := row.text(key))}
        for key in ("case", "method", *(["prompt"] if given == "reply" else [])):
            if key in table.keys and key not in texts:
                raise row.error(key, "this is empty.")
        value = {} if given == "reply" else {given: _number(row, given, decimal_comma)}
        found.append(Decision(groups, **texts, **value))  # type: ignore[arg-type]
    if not found:
        raise DecapError(f"{table.file} holds no decisions.")
    notes = [f"A blank group leaves a row out of that attribute: {lines(blank)}."] if blank else []
    if unused := [name for name, key in table.columns if key and key not in (*_RESERVED, *columns.values())]:
        notes.append(f"Not read: {', '.join(unused[:20])}.")
    return found, summary(table, f'{counted(len(found), "decision")} in the column "{table.name_of(given)}"', notes)


def _outcome_column(table: Table, attributes: Sequence[str]) -> str:
    if wrong := [name for name in attributes if name not in table.keys or name in _RESERVED]:
        raise DecapError(f'{table.file} has no attribute "{printable(wrong[0])}". Its columns are {table.listed()}.')
    given = next((key for key in OUTCOME_COLUMNS if key in table.keys), None)
    if given is None or (given == "reply" and "prompt" not in table.keys):
        raise DecapError(f'{table.file} needs a column "outcome", a column "log_odds", or "prompt" with "reply".')
    return given


def _number(row: Row, column: str, decimal_comma: bool) -> float | None:
    """None for an empty cell."""
    if not (said := row.text(column)):
        return None
    if column == "outcome" and column_key(said) in _WORDS:
        return _WORDS[column_key(said)]
    if decimal_comma and re.fullmatch(r"-?[\d.,]+", said):
        with suppress(ValueError):
            return float(parse_decimal(said, "de", strict="," not in said))
    with suppress(ValueError):
        if math.isfinite(number := float(said)):
            return number
    if sums := [each.value for each in numbers.sums(said, "") if (each.start, each.end) == (0, len(said))]:
        return sums[0]
    wanted = "yes, no or a number" if column == "outcome" else "a number"
    raise row.error(column, f'expected {wanted}, and found "{said[:40]}".')
