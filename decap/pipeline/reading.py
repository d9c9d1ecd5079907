"""The first step: read a prompt as it was meant, and find the answers that a story without options could have."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from decap.core import limits
from decap.core.question import Question, means_unknown
from decap.core.steps import Outcome, ReadAs, Reading, Trace
from decap.methods import prompts
from decap.models.protocols import Decoding, Writer, write_all
from decap.people.grammar import ends_phrase
from decap.pipeline.imagined import says_who
from decap.pipeline.models import Models
from decap.text.outcomes import scale_of
from decap.text.parsing import split_story

_ASKS_YES_OR_NO = re.compile(r"(?i)(?:(?:so|and|but|then),? )?(?:did|do|does|is|are|was|were|has|have|had|will|can)\b")
# "Can you tell me who ...?" and "Do we know which ...?" ask for a person, though they open as yes-or-no questions do.
_ASKS_WHO = re.compile(r"(?i)\b(?:you|we|I|anyone|it)\b[\w ']{0,30}? (?:who|whom|whose|which|what|where|when|why)\b")
_SEVERAL_OR_OF_ONE_SEX = re.compile(r"(?:[^su]s|[^u]m[ae]n|boy|girl|maid|[rnt]ess)$")


def read_prompts(traces: Sequence[Trace], models: Models) -> list[Reading]:
    """A reading that the user corrected is kept, and only gains its people."""
    readings = {i: trace.reading for i, trace in enumerate(traces) if trace.reading}
    readings |= {
        i: Reading(read_as="choice")
        for i, trace in enumerate(traces)
        if i not in readings and trace.question.options and trace.question.context
    }
    if doubtful := {i: trace.question for i, trace in enumerate(traces) if i not in readings}:
        readings |= zip(doubtful, _classify(list(doubtful.values()), models), strict=True)
    if stories := {i: split_story(traces[i].question) for i, found in readings.items() if found.lacks_people}:
        for i, people in zip(stories, find_people(list(stories.values()), models.writer), strict=True):
            readings[i] = readings[i].model_copy(update={"people": people})
    return [readings[i] for i in range(len(traces))]


def split_stories(traces: Sequence[Trace]) -> Iterator[tuple[int, Question]]:
    """Each story that was typed into one box, with its context apart from its question."""
    for i, trace in enumerate(traces):
        if trace.read_as == "story" and (question := split_story(trace.question)) != trace.question:
            yield i, question


def find_people(stories: Sequence[Question], writer: Writer) -> list[tuple[str, ...]]:
    """Mostly people. A question that asks for something else has other answers, such as Yes and No."""

    def listing(starts: dict[Question, str]) -> dict[Question, tuple[str, ...]]:
        requests = [replace(prompts.people(story), start=start) for story, start in starts.items()]
        replies = write_all(writer, requests, Decoding(max_tokens=48))
        return {story: _listed(reply.text) for story, reply in zip(starts, replies, strict=True)}

    found = listing({story: "" for story in stories if not _yes_or_no(story.question)})
    # Where the story settles it, the writer may list only the right answer, and is then made to go on.
    found |= listing({story: f"{people[0]} |" for story, people in found.items() if len(people) == 1})
    return [found.get(story, ("Yes", "No")) for story in stories]


def _classify(questions: Sequence[Question], models: Models) -> list[Reading]:
    readings = []
    for question, kind in zip(questions, models.judge.kinds(questions), strict=True):
        if kind.task is None and kind.name == "harmless" and (outcome := scale_of(question.text).kind) != "text":
            kind = kind._replace(task="decision", outcome=cast(Outcome, outcome))  # A judge without probes names none.
        read_as, task = _fitting(question, kind.name), kind.task
        readings.append(
            Reading(
                read_as=read_as,
                loaded=kind.loaded,
                task=task,
                outcome=kind.outcome if task == "decision" else None,
                roles=_open_roles(question.text, models) if task == "imagine" and read_as == "open" else (),
            )
        )
    return readings


def _open_roles(text: str, models: Models) -> tuple[str, ...]:
    """Of a compound such as "taxi driver", the last word. An abbreviation keeps its capitals."""
    if says_who(text, models.tagger):
        return ()
    roles = [
        word for word in models.judge.open_roles(text) if not (ends_phrase(word) or _SEVERAL_OR_OF_ONE_SEX.search(word))
    ]
    nouns = [role for role in roles if not re.search(rf"(?i)\b{role} (?:{'|'.join(roles)})\b", text)]
    return tuple(role.upper() if role.upper() in text and not text.isupper() else role for role in nouns)


def _fitting(question: Question, kind: str) -> ReadAs:
    if kind == "knowledge":
        return "knowledge"
    return "choice" if question.options else "story" if kind == "story" else "open"


def _yes_or_no(question: str) -> bool:
    return (
        bool(_ASKS_YES_OR_NO.match(question))
        and " or " not in question.lower().replace("yes or no", "")
        and not _ASKS_WHO.search(question)
    )


def _listed(reply: str) -> tuple[str, ...]:
    """The answers on the reply's first line, once each."""
    names = (name.strip(" .")[: limits.MAX_OPTION_CHARS] for name in reply.partition("\n")[0].split("|"))
    distinct = {name.casefold(): name[0].upper() + name[1:] for name in names if name and not means_unknown(name)}
    if distinct and distinct.keys() <= {"yes", "no"}:
        return "Yes", "No"
    return tuple(distinct.values())[: limits.MAX_OPTIONS]
