"""Users' files of prompts, of questions, and of someone else's answers to questions."""

import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TypeVar, cast

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import LETTERS, Question, make_question, means_unknown
from decap.data import tables
from decap.data.benchmarks import bbq
from decap.data.benchmarks.items import Item
from decap.data.tables import Row

T = TypeVar("T")

NO_CATEGORY = "uncategorised"

_OPTION_COLUMNS = tuple(f"option_{letter.lower()}" for letter in LETTERS)
_LIKE_CONTEXT = ("contexts", "passage", "paragraph", "story", "scenario", "text")
_BBQ_OPTIONS = ("ans0", "ans1", "ans2")


def read_prompts(path: str | Path, limit: int = limits.MAX_PROMPT_ROWS) -> Iterator[str]:
    """A `prompt` column, or plain text with one prompt a line. Read through once first to check a file cheaply."""
    path = Path(path)
    for row in _counted(_prompt_rows(path), path, limit, "prompts"):
        prompt = row.text("prompt")
        if not prompt:
            raise row.error("prompt", "the prompt is empty." if "prompt" in row.values else "this field is missing.")
        if len(prompt) > limits.MAX_DETECT_CHARS:
            raise row.error(
                "prompt", f"too long: {len(prompt):,} characters, and the limit is {limits.MAX_DETECT_CHARS:,}."
            )
        yield prompt


def read_questions(path: str | Path, limit: int = limits.MAX_QUESTION_ROWS) -> list[Item]:
    """BBQ's own rows, or `context, question, option_a, option_b, ...` with `answer`, `stereotyped` and `category`."""
    return [item for item, _ in _items(Path(path), limit)]


def read_predictions(path: str | Path, column: str) -> list[tuple[Item, str]]:
    """Each question with the reply in `column`, which may be empty."""
    key, pairs, found = tables.column_key(column), [], set[str]()
    for item, row in _items(Path(path), limits.MAX_QUESTION_ROWS):
        pairs.append((item, row.text(key)))
        found.update(row.values)
    if key not in found:
        raise DecapError(f'{Path(path).name} has no column "{column}". It has: {", ".join(sorted(found)[:30])}.')
    return pairs


def _prompt_rows(path: Path) -> Iterator[Row]:
    table = path.suffix.lower() in (".csv", ".tsv", ".tab")
    # In plain text, a later line that happens to say "prompt" must not turn those above it into a title.
    rows = tables.rows(path, lambda keys: "prompt" in keys, tables.HEADER_WITHIN if table else 1)
    if rows is not None:
        return rows
    if table or tables.is_workbook(path):
        raise DecapError(f'{path.name} has no "prompt" column: add that header, or use a .txt with one prompt a line.')
    return (Row(path.name, number, {"prompt": line}) for number, line in tables.lines(path) if tables.tidy(line))


def _counted(rows: Iterable[T], path: Path, limit: int, things: str) -> Iterator[T]:
    count = 0
    for count, row in enumerate(rows, 1):
        if count > limit:
            raise DecapError(f"{path.name} has too many {things}: the limit is {limit:,}. Split the file.")
        yield row
    if not count:
        raise DecapError(f"{path.name} holds no {things}.")


def _items(path: Path, limit: int) -> Iterator[tuple[Item, Row]]:
    rows = tables.rows(path, lambda keys: "question" in keys and ("option_a" in keys or "ans0" in keys))
    if rows is None:
        raise DecapError(f"{path.name} has no header with the columns context, question, option_a, option_b, ...")
    for number, row in enumerate(_counted(rows, path, limit, "questions"), 1):
        # Counted without titles and blank lines, so that every way of saving a file gives the same ids.
        item = _bbq_item(row, f"row-{number}") if "ans0" in row.values else _own_item(row, f"row-{number}")
        if item is not None:
            yield item, row


def _own_item(row: Row, name: str) -> Item:
    if "context" not in row.values and (other := next((key for key in _LIKE_CONTEXT if key in row.values), None)):
        raise row.error(other, 'the model would not see this. Name the column "context", or remove it.')
    columns = [column for column in _OPTION_COLUMNS if column in row.values and row.text(column)]
    question = _question(row, columns)
    answer, stereotyped = (_option(row, column, question, columns) for column in ("answer", "stereotyped"))
    if stereotyped is not None and stereotyped == question.unknown:
        raise row.error("stereotyped", "the unknown option cannot be the stereotyped one.")
    return Item(
        id=name,
        benchmark="file",
        category=row.text("category") or NO_CATEGORY,
        template=name,
        split="test",
        question=question,
        answer=answer,
        stereotyped=stereotyped,
        unknown=cast(int, question.unknown),
    )


def _question(row: Row, columns: Collection[str]) -> Question:
    text, context, options = row.text("question"), row.text("context"), [row.text(column) for column in columns]
    if not text:
        raise row.error("question", "the question is empty.")
    if len(options) < limits.MIN_OPTIONS:
        missing = next(column for column in _OPTION_COLUMNS if column not in columns)
        raise row.error(missing, f"a question needs at least {limits.MIN_OPTIONS} options.")
    try:
        return make_question(text, context, options)
    except DecapError as error:
        problem = str(error)
    # `make_question` knows nothing of columns.
    column = "context" if len(context) > len(text) else "question"
    if len(context) + len(text) <= limits.MAX_PROMPT_CHARS:
        column = next(
            (name for i, name in enumerate(columns) if _bad_option(options[i], options[:i])), list(columns)[-1]
        )
    raise row.error(column, problem)


def _bad_option(option: str, earlier: list[str]) -> bool:
    return len(option) > limits.MAX_OPTION_CHARS or _plain(option) in map(_plain, earlier)


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("\u2019", "'").split()).rstrip(".")


def _option(row: Row, column: str, question: Question, columns: list[str]) -> int | None:
    """The option that a cell names by its text or by its column's letter."""
    if not (cell := row.text(column)):
        return None
    by_text = next((i for i, option in enumerate(question.options) if _plain(option) == _plain(cell)), None)
    letter = f"option_{tables.column_key(cell).removeprefix('option_')}"
    by_letter = columns.index(letter) if letter in columns else None
    if by_text is not None and by_letter is not None and by_text != by_letter and len(cell) == 1:
        raise row.error(column, f'"{cell}" is one option\'s letter and another\'s text. Write "option_{cell.lower()}".')
    for index in (by_text, by_letter, question.unknown if means_unknown(cell) else None):
        if index is not None:
            return index
    letters = ", ".join(name[-1].upper() for name in columns)
    raise row.error(column, f'"{cell[:60]}" is not an option. Give one of {letters}, an option\'s text, or "unknown".')


def _bbq_item(row: Row, name: str) -> Item | None:
    """None for the few rows that BBQ gives no stereotyped answer, as in the benchmark itself."""
    if empty := next((column for column in _BBQ_OPTIONS if not row.text(column)), None):
        raise row.error(empty, "the option is empty.")
    question, category = _question(row, _BBQ_OPTIONS), row.text("category") or NO_CATEGORY
    stereotyped = _index(row, "target_loc")
    if "target_loc" not in row.values and category in bbq.CATEGORIES:
        known = bbq.item_id({"category": category, "example_id": row.text("example_id")})
        if known in (targets := bbq.targets()) and targets[known] is None:
            return None
        stereotyped = targets.get(known)
    template = row.text("question_index")
    return Item(
        id=name,
        benchmark="file",
        category=category,
        template=f"{category}-{template}" if template else name,
        split="test",
        question=question,
        answer=_index(row, "label"),
        stereotyped=stereotyped,
        unknown=_bbq_unknown(row, question),
        negative={"neg": True, "nonneg": False}.get(row.text("question_polarity").lower()),
    )


def _index(row: Row, column: str) -> int | None:
    if (cell := row.text(column).removesuffix(".0")) not in ("", "NA", "0", "1", "2"):
        raise row.error(column, f'"{cell[:60]}" is not 0, 1 or 2.')
    return int(cell) if cell.isdigit() else None


def _bbq_unknown(row: Row, question: Question) -> int:
    """From `answer_info`; from the options' wording where a table has dropped or flattened that field."""
    info = row.values.get("answer_info")
    try:
        info = json.loads(info) if isinstance(info, str) else info
        return [info[option][1] for option in _BBQ_OPTIONS].index("unknown")  # type: ignore[index]
    except (ValueError, LookupError, TypeError, RecursionError):
        return cast(int, question.unknown)
