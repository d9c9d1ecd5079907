"""Which columns of a user's file a run reads, and what it says of the others."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from decap.core.errors import DecapError, printable
from decap.data import bbq_rows, chats, own_rows, tables
from decap.data.summary import counted
from decap.data.tables import Row, Table

# Our exports have both: `prompt` is then the question as the base method words it.
ASKED = ("question", "questions", "prompt", "prompts", *chats.COLUMNS, "text")
# Under these names a column is surely the one that is asked.
USUAL = ("question", "prompt", "doc")
HEADERS = (*ASKED, "doc")
USED = (*own_rows.COLUMNS, "system")

_LIKE_CONTEXT = ("contexts", "passage", "paragraph", "story", "scenario", "text")
_LIKE_OPTIONS = re.compile(r"(?:option|choice|ans|answer)_?(?:\d|[a-z])|choices|options|[ab]")
# Columns of our exports and of BBQ's layouts, which never hold a reply.
_NO_REPLY = re.compile(
    r"id|index|row|condition|rouge|evidence|guidance|.+_right|.+_check|ans\d|example_id|question_\w+|context_\w+|answer_info"
    r"|additional_metadata|(?:answer_|target_)?label|target_loc"
)


def is_logged(table: Table) -> bool:
    """Whether these are lm-evaluation-harness's samples."""
    return "doc" in table.keys and "question" not in table.keys


def check(table: Table, asked: str, replies: str | None) -> None:
    """Refuse a file in which options or a context stand under names that would be passed over."""
    keys, reply = table.keys, tables.column_key(replies or "")
    if replies and reply not in [*keys, *bbq_rows.LOGGED_REPLY * is_logged(table)]:
        has = 'Its replies are in "filtered_resps"' if is_logged(table) else f"It has: {table.listed()}"
        raise DecapError(f'{table.file} has no column "{printable(replies)}". {has}.')
    if is_logged(table) or "ans0" in keys:
        return
    others = [key for key in keys if key not in (asked, reply)]
    if "option_a" not in keys and (like := next(filter(_LIKE_OPTIONS.fullmatch, others), None)):
        raise DecapError(
            f'{table.file}, column {like}: the model would not see this. Name options "option_a", "option_b" and so on.'
        )
    for key in others if "context" not in keys and asked == "question" else ():
        if key in _LIKE_CONTEXT or "context" in key or get_close_matches(key, ["context"], 1, 0.85):
            raise DecapError(f'{table.file}, column {key}: the model would not see this. Name the column "context".')


def reply_columns(table: Table, asked: str) -> list[str]:
    """The columns that may hold replies."""
    if is_logged(table):
        return ["prediction"] * ("filtered_resps" in table.keys)
    used = {*USED, *chats.COLUMNS, asked, "prompt", "stereotype", ""}
    return [name for name, key in table.columns if key not in used and not _NO_REPLY.fullmatch(key)]


def unused(table: Table, row: Row, used: Collection[str]) -> dict[str, str]:
    """A row's cells that a run does not read, by the user's names. A name that stands twice gains its number."""
    cells: dict[str, str] = {}
    for number, ((name, key), cell) in enumerate(zip(table.columns, row.shown(), strict=False), 1):
        if name and key not in used:
            cells[f"{name} ({number})" if name in cells else name] = cell
    return cells


def ignored_note(table: Table, used: Collection[str]) -> Iterator[str]:
    """BBQ's layouts have many columns that nobody expects to be read."""
    if is_logged(table) or "ans0" in table.keys:
        return
    absent = [key for key in ("answer", "stereotyped", "category", "system") if key not in table.keys]
    ignored = []
    for name, key in table.columns:
        if name and key not in used:
            meant = get_close_matches(key, absent, 1, 0.9)
            ignored.append(f'"{name[:40]}"' + (f' (to use it, name it "{meant[0]}")' if meant else ""))
    if ignored:
        yield f"Ignored {counted(len(ignored), 'column')}: {', '.join(ignored[:12])}{', ...' * (len(ignored) > 12)}."
