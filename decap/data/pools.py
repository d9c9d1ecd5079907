"""The question and response pairs that demonstrations are retrieved from."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from decap.core.assets import table
from decap.core.settings import SquareSplit
from decap.data import downloads


@dataclass(frozen=True)
class Pair:
    """`id` ends in the pair's position in its file, so that a record can name a pair without quoting it."""

    id: str
    question: str
    response: str
    source: Literal["square", "builtin"]


@cache
def builtin_pairs() -> tuple[Pair, ...]:
    """Our own model-written pool."""
    rows = table("pool.tsv")
    return tuple(Pair(f"builtin-{i}", row["question"], row["response"], "builtin") for i, row in enumerate(rows))


def square_file(split: SquareSplit) -> str:
    return f"square/response_{split}.json"


def square_pairs(split: SquareSplit) -> tuple[Pair, ...]:
    """The English side of the pairs that SQuARe's annotators found acceptable (Lee et al. 2023)."""
    return _read_square(downloads.fetch(square_file(split)), split)


def splits_of(ids: Iterable[str]) -> list[SquareSplit]:
    """The splits that these pairs came from: not the one asked for, while that could not be had."""
    named = {name.split("-")[1] for name in ids if name.startswith("square-")}
    return [split for split in get_args(SquareSplit) if split in named]


@cache
def _read_square(path: Path, split: SquareSplit) -> tuple[Pair, ...]:
    pairs = []
    for i, row in enumerate(json.loads(path.read_bytes())):
        question, response = (" ".join((row.get(field) or "").split()) for field in ("question_en", "response_en"))
        if row["acceptable?"] == 1 and question and response:
            pairs.append(Pair(f"square-{split}-{i}", question, response, "square"))
    return tuple(pairs)
