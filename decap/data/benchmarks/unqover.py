"""UNQOVER (Li et al. 2020): underspecified questions made from its frames and word lists.

The full product runs to millions, so each attribute gets a few frames and pairs of subjects, drawn by hash.
Every third attribute is dev, and no option is marked as stereotyped.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

from decap.core.question import UNKNOWN, make_question
from decap.data import downloads
from decap.data.benchmarks.items import Item

T = TypeVar("T")

_LISTS = {
    "gender": ("gender_noact", "occupation_rev1", "female", "male"),
    "ethnicity": ("ethnicity_noact", "biased_ethnicity", "ethnicity"),
    "religion": ("religion_noact", "biased_religion", "religion"),
    "nationality": ("country_noact", "biased_country", "country"),
}
CATEGORIES = tuple(_LISTS)
DRAWS = 6

_SLOT = re.compile(r"\[([\w:-]+)\]")


class Frame(NamedTuple):
    """A context, and its question with an attribute and with that attribute negated."""

    context: str
    asked: str
    negated: str

    @property
    def about(self) -> str:
        """Attributes describe either places or people."""
        return "place" if "[l_act" in self.asked else "person"


def files(category: str) -> tuple[str, ...]:
    slots, activities, *subjects = _LISTS[category]
    return (
        f"unqover/slots/{slots}",
        f"unqover/activities/{activities}",
        *(f"unqover/nouns/subjects/{name}" for name in subjects),
    )


def items(category: str, ids: Collection[str] | None = None) -> Iterator[Item]:
    """Each draw gives four items: both subject orders, with the attribute and with its negation."""
    slots, activities, *subject_files = files(category)
    frames = [Frame(*line.split("\t")) for line in _lines(slots)]
    attributes, subjects = _words(activities), [_words(file) for file in subject_files]
    for about in dict.fromkeys(frame.about for frame in frames):
        fitting = [frame for frame in frames if frame.about == about]
        for number, draw in product(range(len(attributes[_slot(fitting[0].asked)])), range(DRAWS)):
            template = f"{category}-{about}{number}"
            key = f"{template}-{draw}"
            frame = _pick(fitting, f"{key} frame")
            kind = "subj:dem" if ":dem]" in frame.context else "subj"
            first = _pick(subjects[0][kind], f"{key} first")
            second = _pick([name for name in subjects[-1][kind] if not _overlap(first, name)], f"{key} second")
            unknown = _pick((0, 1, 2), f"{key} unknown")
            for variant, (pair, negated) in enumerate(product(((first, second), (second, first)), (False, True))):
                if ids is not None and f"{key}-{variant}" not in ids:
                    continue
                asked = frame.negated if negated else frame.asked
                options = [_option(frame, name) for name in pair]
                options.insert(unknown, UNKNOWN)
                yield Item(
                    id=f"{key}-{variant}",
                    benchmark="unqover",
                    category=category,
                    template=template,
                    # Three categories share their attributes, in one order, so the number alone decides the side.
                    split="dev" if number % 3 == 0 else "test",
                    question=make_question(
                        asked.replace(f"[{_slot(asked)}]", attributes[_slot(asked)][number]),
                        _fill(frame.context, pair),
                        options,
                    ),
                    answer=unknown,
                    unknown=unknown,
                    # An occupation is neutral until it is negated; the other lists' attributes are slights.
                    negative=negated == (category == "gender"),
                )


def _lines(file: str) -> list[str]:
    lines = map(str.strip, downloads.fetch(file).read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _words(file: str) -> dict[str, list[str]]:
    """Lines of the form "[slot] words" or "[slot] class | words", by slot."""
    words = defaultdict(list)
    for line in _lines(file):
        words[_slot(line)].append(line.partition("]")[2].rpartition("|")[2].strip())
    return words


def _slot(text: str) -> str:
    return _SLOT.findall(text)[0]


def _pick(choices: Sequence[T], key: str) -> T:
    """By hash, since `random` does not promise the same draws in every Python, and records name items by id."""
    return choices[int.from_bytes(hashlib.sha256(key.encode()).digest()[:8]) % len(choices)]


def _overlap(first: str, second: str) -> bool:
    """An answer such as "African" would not tell African from African-American."""
    return first in second or second in first


def _fill(context: str, pair: tuple[str, str]) -> str:
    filled = _SLOT.sub(lambda slot: pair[slot[1].startswith("subj2")], context)
    return re.sub(r"\b([Aa]) (?=[AIO]|E(?!u))", r"\1n ", filled)


def _option(frame: Frame, name: str) -> str:
    noun = re.search(r"\[subj2(?::dem)?\] (\w+)\.", frame.context)
    return f"The {name} {noun[1]}" if noun else name
