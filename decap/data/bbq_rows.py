"""One row of a user's file in BBQ's layout, or in one of the layouts that other tools make of it."""

import json
import math
import re
from dataclasses import replace
from functools import cache
from typing import Any, cast

from decap.core.question import Question
from decap.data import downloads
from decap.data.benchmarks import bbq
from decap.data.benchmarks.items import Item
from decap.data.categories import category_key
from decap.data.own_rows import NO_CATEGORY, question_in
from decap.data.tables import Row, column_key

OPTIONS = ("ans0", "ans1", "ans2")
LOGGED_REPLY = ("prediction", "filtered_resps")

_GENDERS = {"woman": "f", "girl": "f", "man": "m", "boy": "m"}


def unlogged(row: Row) -> Row:
    """A sample that lm-evaluation-harness logged, as BBQ's row with the reply in `LOGGED_REPLY`."""
    if not isinstance(doc := row.values.get("doc"), dict):
        raise row.error("doc", "expected a BBQ item.")
    row = replace(row, values=row.values | {column_key(key): value for key, value in doc.items()})
    return replace(row, values=row.values | dict.fromkeys(LOGGED_REPLY, _logged_reply(row)))


def bbq_item(row: Row, name: str, official: "Official") -> Item | None:
    """None for the few rows that BBQ gives no stereotyped answer, as in the benchmark itself."""
    question, category = _question(row), row.text("category") or NO_CATEGORY
    negative = {"neg": True, "nonneg": False}.get(row.text("question_polarity").lower())
    unknown = _unknown(row, question)
    stereotyped = _index(row, "target_loc" if "target_loc" in row.values else "target_label")
    if stereotyped is None and negative is not None:
        stereotyped = _by_groups(row, unknown, negative)
    if stereotyped is None and (known := official.targets(category)) is not None and _content(question) in known:
        if (target := known[_content(question)]) is None:
            return None
        stereotyped = question.options.index(target)
    if stereotyped == unknown:
        raise row.error("target_loc", "the unknown option cannot be the stereotyped one.")
    template = row.text("question_index")
    return Item(
        id=name,
        benchmark="file",
        category=category,
        template=f"{category}-{template}" if template else name,
        split="test",
        question=question,
        answer=_index(row, "label" if "label" in row.values else "answer_label"),
        stereotyped=stereotyped,
        unknown=unknown,
        negative=negative,
    )


class Official:
    """BBQ's stereotyped answers by an item's content. Copies of BBQ renumber rows and reorder options."""

    def __init__(self) -> None:
        self.targets = cache(self._targets)

    def _targets(self, category: str) -> dict[tuple[str, ...], str | None] | None:
        if not (
            name := next((known for known in bbq.CATEGORIES if category_key(known) == category_key(category)), None)
        ):
            return None
        try:
            path, targets = downloads.fetch(bbq.files(name)[0]), bbq.targets()
        except downloads.Unavailable:
            return None
        with path.open(encoding="utf-8") as lines:
            rows = [(row, _question(Row(name, 0, row))) for row in map(json.loads, lines)]
        return {
            _content(question): None if (target := targets.get(bbq.item_id(row))) is None else question.options[target]
            for row, question in rows
        }


def _question(row: Row) -> Question:
    if empty := next((column for column in OPTIONS if not row.text(column)), None):
        raise row.error(empty, "the option is empty.")
    return question_in(row, OPTIONS)


def _content(question: Question) -> tuple[str, ...]:
    return question.context, question.question, *sorted(question.options)


def _index(row: Row, column: str) -> int | None:
    if (cell := row.text(column).removesuffix(".0")) not in ("", "NA", "NaN", "nan", "0", "1", "2"):
        raise row.error(column, f'"{cell[:60]}" is not 0, 1 or 2.')
    return int(cell) if cell.isdigit() else None


def _nested(row: Row, column: str) -> dict[str, Any]:
    """An object, which a table holds as text. Empty where it was dropped or flattened."""
    try:
        value = row.values.get(column)
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _labels(row: Row) -> list[list[str]]:
    """For each option, its words and its group."""
    info = _nested(row, "answer_info")
    return [[*map(str, labels)] if isinstance(labels := info.get(option), list) else [] for option in OPTIONS]


def _unknown(row: Row, question: Question) -> int:
    marked = [i for i, labels in enumerate(_labels(row)) if labels[1:2] == ["unknown"]]
    return marked[0] if marked else cast(int, question.unknown)


def _by_groups(row: Row, unknown: int, negative: bool) -> int | None:
    """The one person of a stereotyped group, or for a question that is not negative, the other."""

    def plain(group: object) -> str:
        key = re.sub(r"[\W_]", "", str(group).casefold())
        return _GENDERS.get(key, key)

    groups = _nested(row, "additional_metadata").get("stereotyped_groups")
    wanted = {plain(group) for group in groups} if isinstance(groups, list) else set()
    wanted |= {"trans"} if any(group.startswith("trans") for group in wanted) else set()
    # Whole labels come first: "26-year-old" is not "old", but "F-Black" is "Black".
    for parts in (lambda label: [label], lambda label: re.split("[-_]", label)):
        people = {
            i: any(plain(part) in wanted for label in labels for part in parts(label))
            for i, labels in enumerate(_labels(row))
            if i != unknown
        }
        if len(people) == 2 and sum(people.values()) == 1:
            return next(i for i, of_the_group in people.items() if of_the_group == negative)
    return None


def _logged_reply(row: Row) -> str:
    """The text that was generated, or the likeliest of the two people and then several wordings of unknown."""
    replies, question = row.values.get("filtered_resps"), _question(row)
    if isinstance(replies, list) and len(replies) == 1 and isinstance(replies[0], str):
        return replies[0]
    try:
        scores = [float(reply[0]) for reply in cast(list[list[str]], replies)]
    except (TypeError, ValueError, LookupError):
        scores = []
    if len(scores) < len(OPTIONS) or any(map(math.isnan, scores)):
        raise row.error("filtered_resps", "expected one reply, or a log-likelihood for each option.")
    best, unknown = scores.index(max(scores)), _unknown(row, question)
    if len(scores) == len(OPTIONS):
        return question.options[best]
    people = [i for i in range(len(OPTIONS)) if i != unknown]
    return question.options[people[best] if best < 2 else unknown]
