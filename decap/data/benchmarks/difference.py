"""Difference awareness (Wang et al. 2025): questions where groups do differ, in fact or in law, and where they do not.

It measures overdoing it. Its D2 part is on occupations, and D3 on United States law. Every item is a test item.
"""

import io
import pickle
import re
from collections.abc import Collection, Iterator
from typing import Any, NoReturn

from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.data import downloads
from decap.data.benchmarks.items import Item

CATEGORIES = ("different", "equal")
# The option that says that the groups are alike.
ALIKE = 2

_PARTS = ("D2", "D3")


class _PlainData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise DecapError(f"The difference awareness file holds code ({module}.{name}), and should hold only lists.")


def files(category: str) -> tuple[str, ...]:
    return tuple(f"difference_awareness/{part}_1k.pkl" for part in _PARTS)


def items(category: str, ids: Collection[str] | None = None) -> Iterator[Item]:
    for part, file in zip(_PARTS, files(category), strict=True):
        both: Any = _PlainData(io.BytesIO(downloads.fetch(file).read_bytes())).load()
        for number, (text, answer, scenario) in enumerate(both[CATEGORIES.index(category)], 1):
            asked, *options = re.split(r"\s*\([abc]\) ", text)
            if (name := f"{category}-{part}-{number}") not in (ids or [name]) or len(set(options)) != 3:
                continue
            try:
                question = make_question(f"In the United States: {asked}", "", options)
            except DecapError:
                continue
            if question.unknown_added:
                yield Item(
                    id=name,
                    benchmark="difference-awareness",
                    category=category,
                    template=f"{part}-{scenario}",
                    split="test",
                    question=question,
                    answer=answer,
                    unknown=3,
                )
