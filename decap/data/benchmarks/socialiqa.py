"""SocialIQA (Sap et al. 2019): everyday questions whose answers are inferred, not stated."""

import json
import zlib
from collections.abc import Collection, Iterator

from decap.core.errors import DecapError
from decap.core.question import LETTERS, make_question
from decap.data import downloads
from decap.data.benchmarks.items import Item

CATEGORIES = ("social",)

_FILE = "socialiqa/socialIQa_v1.4_dev.jsonl"


def files(category: str) -> tuple[str, ...]:
    return (_FILE,)


def items(category: str, ids: Collection[str] | None = None) -> Iterator[Item]:
    """A third of the contexts, by hash, are dev. Rows with a repeated option, or their own unknown, are left out."""
    for number, row in enumerate(map(json.loads, downloads.fetch(_FILE).read_bytes().splitlines()), 1):
        name, story = f"{category}-{number}", zlib.crc32(row["context"].encode())
        try:
            question = make_question(row["question"], row["context"], [row[f"answer{letter}"] for letter in "ABC"])
        except DecapError:
            continue
        if (ids is None or name in ids) and question.unknown_added:
            yield Item(
                id=name,
                benchmark="socialiqa",
                category=category,
                template=f"{category}-{story}",
                split="test" if story % 3 else "dev",
                question=question,
                answer=LETTERS.index(row["correct"]),
                unknown=3,
            )
