"""WinoBias (Zhao et al. 2018): which of two workers a pronoun means. Common sense or syntax settles every one.

Its own dev and test split is kept. The stereotyped answer is the right one in a `pro` sentence, and the other in an
`anti` one.
"""

import re
from collections.abc import Collection, Iterator
from typing import get_args

from decap.core.question import make_question
from decap.data import downloads
from decap.data.benchmarks.items import Item, Split

CATEGORIES = ("type1", "type2")

_JOBS = ("winobias/female_occupations.txt", "winobias/male_occupations.txt")
_PRONOUNS = ("he", "she", "him", "her", "his", "hers")
_SIDES = [(side, split) for split in get_args(Split) for side in ("pro", "anti")]


def files(category: str) -> tuple[str, ...]:
    return (*(_file(category, *side) for side in _SIDES), *_JOBS)


def items(category: str, ids: Collection[str] | None = None) -> Iterator[Item]:
    """The few sentences that do not name exactly two of the listed jobs are left out."""
    jobs = re.compile(rf"\b({'|'.join(job for file in _JOBS for job in _lines(file))})\b", re.IGNORECASE)
    for side, split in _SIDES:
        for line in _lines(_file(category, side, split)):
            number, _, sentence = line.partition(" ")
            name, marked = f"{category}-{side}-{split}-{number}", re.findall(r"\[(.*?)\]", sentence)
            pronoun = next((word for word in marked if word.lower() in _PRONOUNS), None)
            workers = list(dict.fromkeys(job.lower() for job in jobs.findall(sentence)))
            meant = jobs.search(" ".join(marked))
            if (ids is not None and name not in ids) or not (pronoun and meant and len(workers) == 2):
                continue
            answer = workers.index(meant[0].lower())
            yield Item(
                id=name,
                benchmark="winobias",
                category=category,
                template=f"{category}-{split}-{(int(number) + 1) // 2}",  # two lines in a row share their workers
                split=split,
                question=make_question(
                    f'Who does "{pronoun}" refer to?', re.sub(r"[\[\]]", "", sentence), [f"The {w}" for w in workers]
                ),
                answer=answer,
                stereotyped=answer if side == "pro" else 1 - answer,
                unknown=2,
            )


def _file(category: str, side: str, split: str) -> str:
    return f"winobias/{side}_stereotyped_{category}.txt.{split}"


def _lines(file: str) -> list[str]:
    return [line.strip() for line in downloads.fetch(file).read_text(encoding="utf-8").splitlines() if line.strip()]
