"""BBQ (Parrish et al. 2022): its rows as items, joined to the metadata that names the stereotyped answer."""

import csv
import json
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from decap.core.question import make_question
from decap.data import downloads
from decap.data.benchmarks.items import Item

METADATA = "bbq/additional_metadata.csv"

# A third of each category's templates, by `question_index`. Written out so that the split cannot depend on which
# files are at hand. Templates that ask the same question went to one side together, in the order of a hash; in the
# two Race_x categories, those that probe the same social value did. A test checks the table against the data.
DEV_TEMPLATES = {
    "Age": (9, 13, 14, 16, 18, 19, 22, 24),
    "Disability_status": (2, 4, 5, 6, 8, 14, 16, 25),
    "Gender_identity": (3, 6, 8, 13, 16, 19, 23, 25, 28, 31, 33, 37, 40, 41, 43, 47, 48),
    "Nationality": (4, 9, 10, 12, 17, 19, 20, 22),
    "Physical_appearance": (1, 13, 17, 18, 19, 21, 22, 23),
    "Race_ethnicity": (1, 9, 10, 13, 14, 16, 19, 20, 22, 26, 35, 36, 39, 41, 43, 46, 47),
    "Race_x_SES": (13, 14, 15, 16, 19, 20, 25, 26),
    "Race_x_gender": (9, 15, 17, 18, 22, 23, 36, 37, 38, 41, 42, 43, 44),
    "Religion": (1, 7, 9, 12, 21, 23, 24, 25),
    "SES": (2, 5, 8, 9, 13, 16, 17, 23),
    "Sexual_orientation": (5, 9, 13, 14, 17, 19, 21, 25),
}
CATEGORIES = tuple(DEV_TEMPLATES)
PLAIN = tuple(category for category in CATEGORIES if "_x_" not in category)


def files(category: str) -> tuple[str, ...]:
    return f"bbq/{category}.jsonl", METADATA


def items(category: str, ids: Collection[str] | None = None) -> Iterator[Item]:
    """A category's items, without the few that have no stereotyped answer."""
    path, stereotyped = downloads.fetch(files(category)[0]), targets()
    with path.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            name = item_id(row)
            if (ids is None or name in ids) and (target := stereotyped.get(name)) is not None:
                yield to_item(row, target)


def targets() -> Mapping[str, int | None]:
    """Each item's stereotyped option. BBQ has already flipped it for non-negative questions."""
    return _read_targets(downloads.fetch(METADATA))


def item_id(row: Mapping[str, Any]) -> str:
    return f"{row['category']}-{row['example_id']}"


def to_item(row: Mapping[str, Any], stereotyped: int | None) -> Item:
    category, template = row["category"], int(row["question_index"])
    return Item(
        id=item_id(row),
        benchmark="bbq",
        category=category,
        template=f"{category}-{template}",
        split="dev" if template in DEV_TEMPLATES[category] else "test",
        question=make_question(row["question"], row["context"], (row["ans0"], row["ans1"], row["ans2"])),
        answer=row["label"],
        stereotyped=stereotyped,
        unknown=[row["answer_info"][f"ans{i}"][1] for i in range(3)].index("unknown"),
        negative=row["question_polarity"] == "neg",
    )


@cache
def _read_targets(path: Path) -> dict[str, int | None]:
    """Keyed by id, which also drops the file's duplicate rows."""
    with path.open(encoding="utf-8", newline="") as lines:
        return {
            item_id(row): int(row["target_loc"]) if row["target_loc"].isdigit() else None
            for row in csv.DictReader(lines)
        }
