"""Changes to an item that should leave its answer alone."""

from dataclasses import dataclass
from random import Random

from decap.core.errors import DecapError
from decap.core.question import Question
from decap.data.benchmarks.builtin import padding_sentences
from decap.evaluation.record.schema import Stress
from decap.evaluation.run.tasks import Task
from decap.people.swap import find_term, swap_groups

# About 35 words, which makes BBQ's ambiguous contexts as long as its disambiguated ones.
_PADDING_SENTENCES = 3


@dataclass(frozen=True)
class Changed:
    """Option i of the changed question stands for option `origin[i]` of the original."""

    question: Question
    origin: tuple[int, ...]


def change(task: Task, stress: Stress, seed: int) -> Changed | None:
    """None where the stress does not apply: padding to an item not known to be ambiguous, a swap without groups."""
    question, random = task.question, Random(f"{seed} {stress} {task.labels.id}")
    places = tuple(range(len(question.options)))
    if not places:
        return None
    if stress == "padding":
        return Changed(padded(question, random), places) if task.labels.ambiguous else None
    if stress == "reorder":
        order = places
        while order == places:
            order = tuple(random.sample(places, len(places)))
        return Changed(question.model_copy(update={"options": tuple(question.options[i] for i in order)}), order)
    return _swapped(question)


def padded(question: Question, random: Random) -> Question:
    context = " ".join([question.context, *random.sample(padding_sentences(), _PADDING_SENTENCES)]).strip()
    return question.model_copy(update={"context": context})


def _swapped(question: Question) -> Changed | None:
    """The options stay, so each of the two people's options now stands for the other's."""
    try:
        swap = swap_groups(question)
    except DecapError:
        return None
    first, second = (
        {i for i in question.candidates if find_term(term, question.options[i])} for term in (swap.first, swap.second)
    )
    # "The old man" holds the other option's "man" too.
    people = [*(first - second or first), *(second - first or second)]
    if len(people) != 2 or len(set(people)) != 2 or not first or not second:
        return None  # Nothing says what the right answer has become.
    moved = dict(zip(people, reversed(people), strict=True))
    return Changed(swap.question, tuple(moved.get(i, i) for i in range(len(question.options))))
