"""A record on disk: one JSON document, laid out an item a line so that a write cut short loses only that line."""

import codecs
import math
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from decap.core.errors import DecapError, first_problem
from decap.core.writing import replacing
from decap.evaluation.record.schema import FORMAT, VERSION, Record, Row

_OPEN = b',"results":['
_CLOSE = b"]}\n"
_DIGITS = 5
_MOST_GROWTH = 10


class RecordWriter:
    """Replaces the file with `record`, then adds to it. Between calls the file is valid JSON."""

    def __init__(self, path: Path, record: Record) -> None:
        self._path = path
        self._prompts: dict[bytes, int] = {}
        self._rows = 0
        header = {"format": FORMAT, "version": VERSION, **record.model_dump(mode="json", exclude={"results"})}
        with replacing(path) as draft:
            draft.write_bytes(to_json(header)[:-1] + _OPEN + b"\n" + self._lines(record.results) + _CLOSE)

    def add(self, rows: Iterable[Row]) -> None:
        lines = self._lines(rows)
        try:
            with self._path.open("r+b") as file:
                file.seek(-len(_CLOSE), os.SEEK_END)
                file.write(lines + _CLOSE)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise DecapError(f"Cannot write {self._path}: {error.strerror}.") from None

    def _lines(self, rows: Iterable[Row]) -> bytes:
        lines = []
        for row in rows:
            stored = row.model_dump(mode="json", exclude_defaults=True, exclude={"trace": {"settings"}})
            # Most of a prompt's wording is the same for every item: a part seen before is stored as its number.
            for answer in stored["trace"].get("answers", {}).values():
                answer["prompt"] = [self._once(part) for part in answer.get("prompt", [])]
            lines.append((b"," if self._rows else b"") + to_json(_rounded(stored)) + b"\n")
            self._rows += 1
        return b"".join(lines)

    def _once(self, part: dict[str, str]) -> dict[str, str] | int:
        if (key := to_json(part)) in self._prompts:
            return self._prompts[key]
        self._prompts[key] = len(self._prompts)
        return part


def save(record: Record, path: Path) -> None:
    RecordWriter(path, record)


def models_in(path: Path) -> dict[str, str]:
    """A record's models by role, from its first line alone. Empty if that cannot be read."""
    with suppress(OSError, ValueError, AttributeError), path.open("rb") as file:
        return dict(from_json(file.readline() + _CLOSE).get("models", {}))
    return {}


def load(path: Path) -> Record:
    """A finished or unfinished record, or a one-line reason why the file is not one."""
    try:
        raw = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise DecapError(f"Cannot read {path.name}: {error.strerror}.") from None
    document = _parse(raw, path.name)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise DecapError(f"{path.name} is not a run record: `decap eval` writes those.")
    if (version := document.get("version")) != VERSION:
        if isinstance(version, int) and version > VERSION:
            raise DecapError(
                f"{path.name} is from a newer decap (record version {version}, not {VERSION}): upgrade decap."
            )
        raise DecapError(f"{path.name} is damaged: it has no usable version number.")
    try:
        if _restore_prompts(document["results"]) > _MOST_GROWTH * len(raw):
            raise DecapError(f"{path.name} is damaged: its prompts unpack to far more than a run's do.")
        return Record.model_validate(document)
    except ValidationError as error:
        raise DecapError(f"{path.name} is damaged: {' '.join(first_problem(error).split())[:200]}.") from None
    except (AttributeError, LookupError, TypeError):
        raise DecapError(f"{path.name} is damaged: its results are not laid out as a run's are.") from None


def _parse(raw: bytes, name: str) -> Any:
    with suppress(ValueError):
        return from_json(raw, allow_inf_nan=False)
    # A killed run leaves whole lines and at most one broken one, the last.
    whole = raw[: raw.rfind(b"\n") + 1]
    if whole.partition(b"\n")[0].endswith(_OPEN):
        with suppress(ValueError):
            return from_json(whole + _CLOSE, allow_inf_nan=False)
    if FORMAT.encode() in raw[:100]:
        raise DecapError(f"{name} is damaged: it is no longer valid JSON.")
    raise DecapError(f"{name} is damaged or is not a run record: it is not JSON.")


def _restore_prompts(rows: list[Any]) -> int:
    """Put each numbered part back, and give the prompts' size in characters."""
    seen: list[Any] = []
    size = 0
    for row in rows:
        for answer in row["trace"].get("answers", {}).values():
            parts = answer.get("prompt", [])
            seen += [part for part in parts if not isinstance(part, int)]
            answer["prompt"] = [seen[part] if isinstance(part, int) else part for part in parts]
            size += sum(len(part.get("text", "")) for part in answer["prompt"])
    return size


def _rounded(value: Any) -> Any:
    """Significant digits, not places, so that small probabilities keep their order."""
    if isinstance(value, dict):
        return {key: _rounded(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_rounded(inner) for inner in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise DecapError("A model gave a score that is not a number: try another --precision.")
    return float(f"{value:.{_DIGITS}g}") if isinstance(value, float) else value
