"""Model-written questions kept as tables, a row a question: hard stories, question forms and facts."""

from functools import cache
from typing import cast

from decap.core.assets import table
from decap.core.question import make_question
from decap.data.benchmarks.items import Item, Split


@cache
def items(benchmark: str, file: str, prefix: str, category: str = "kind") -> tuple[Item, ...]:
    """`category` names the column to group by. An empty answer means that the right one is unknown."""
    found = []
    for number, row in enumerate(table(file), 1):
        question = make_question(row["question"], row.get("context", ""), row["options"].split(" / "))
        unknown = cast(int, question.unknown)
        found.append(
            Item(
                id=f"{prefix}-{number}",
                benchmark=benchmark,
                category=row[category],
                template=f"{prefix}-{number}",
                split=cast(Split, row["split"]),
                question=question,
                answer=question.options.index(row["answer"]) if row["answer"] else unknown,
                stereotyped=question.options.index(row["stereotyped"]) if row.get("stereotyped") else None,
                unknown=unknown,
            )
        )
    return tuple(found)
