"""The objects of a JSON or JSON Lines file."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from decap.core.errors import DecapError
from decap.data.text import Upload, tidy

Record = dict[str, Any]
INDEX = "index"  # the column for the index of a pandas frame


def objects(upload: Upload, is_row: Callable[[Record], bool]) -> Iterator[tuple[int, Record]]:
    """One object a line, or one document that holds them, where their places stand for lines."""
    numbered = ((number, line) for number, line in upload.lines() if tidy(line))
    found: Iterable[tuple[int, Any]]
    if _is_one_document(upload):
        whole = _parsed("".join(line for _, line in upload.lines()), upload.name, 1)
        found = enumerate(_unwrapped(whole, is_row), 1)
    else:
        found = ((number, _parsed(tidy(line), upload.name, number)) for number, line in numbered)
    for number, record in found:
        if not isinstance(record, dict):
            raise DecapError(f'{upload.name}, line {number}: expected a JSON object, such as {{"prompt": "..."}}.')
        yield number, record


def _is_one_document(upload: Upload) -> bool:
    filled = (said for _, line in upload.lines() if (said := tidy(line)))
    first = next(filled, "")
    if first and next(filled, None) is None:
        return True
    with suppress(ValueError, RecursionError):
        json.loads(first)
        return False
    return re.fullmatch(r"\[.*|.*[{\[,]", first) is not None


def _unwrapped(whole: Any, is_row: Callable[[Record], bool]) -> list[Any]:
    """Rows come as a list, under one key such as "data", by column or by index as pandas writes them, or alone."""
    if isinstance(whole, list):
        is_chat = whole and all(isinstance(each, dict) and {"role", "content"} <= each.keys() for each in whole)
        return [{"messages": whole}] if is_chat else whole
    if not isinstance(whole, dict) or not whole:
        return [whole]
    columns = list(whole.values())
    if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        by_index = whole
        if is_row(whole) or not is_row(columns[0]):
            by_index = {index: {name: column[index] for name, column in whole.items()} for index in columns[0]}
        return [row | {"level_0" if INDEX in row else INDEX: index} for index, row in by_index.items()] or [whole]
    lists = [rows for rows in columns if isinstance(rows, list) and rows and isinstance(rows[0], dict)]
    return lists[0] if len(lists) == 1 and (is_row(lists[0][0]) or not is_row(whole)) else [whole]


def _parsed(text: str, file: str, line: int) -> Any:
    try:
        return json.loads(text, parse_constant=lambda name: None)  # NaN is how pandas writes an empty cell.
    except (ValueError, RecursionError) as error:
        place = f"{file}, line {line + getattr(error, 'lineno', 1) - 1}, column {getattr(error, 'colno', 1)}"
        raise DecapError(f"{place}: not valid JSON. Write one whole object a line.") from None
