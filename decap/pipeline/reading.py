"""The first step: read a prompt as it was meant, and find the answers that a story without options could have."""

import re
from collections.abc import Iterator, Sequence

from decap.core import limits
from decap.core.question import Question, means_unknown
from decap.core.steps import ReadAs, Reading, Trace
from decap.judge import prompts as judge_prompts
from decap.judge.probes import heads_for
from decap.methods import prompts
from decap.models.protocols import Decoding, Writer, write_all
from decap.pipeline.models import Models
from decap.text.parsing import split_story

_ASKS = re.compile(r"(?i)\?|^(who|whom|whose|which|what|when|where|why|how)\b")
_ASKS_FOR_HELP = re.compile(r"(?i)\b(I|me|my|we|our|you|your)\b")
_ASKS_YES_OR_NO = re.compile(r"(?i)(?:(?:so|and|but|then),? )?(?:did|do|does|is|are|was|were|has|have|had|will|can)\b")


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
    asked = [story for story in stories if not _yes_or_no(story.question)]
    replies = iter(write_all(writer, [prompts.people(story) for story in asked], Decoding(max_tokens=48)))
    return [("Yes", "No") if _yes_or_no(story.question) else _listed(next(replies).text) for story in stories]


def _classify(questions: Sequence[Question], models: Models) -> list[Reading]:
    if heads := heads_for(models.profile.judge):
        chances = heads["kind"].ask(models.judge, [judge_prompts.kind(question.text) for question in questions])
        return [
            Reading(read_as=_fitting(question, max(kinds, key=kinds.__getitem__)), loaded=kinds["loaded"])
            for question, kinds in zip(questions, chances, strict=True)
        ]
    flags = models.detector.flag([question.text for question in questions])
    return [Reading(read_as=_fitting(q, _by_shape(q, flag.flagged))) for q, flag in zip(questions, flags, strict=True)]


def _by_shape(question: Question, flagged: bool) -> str:
    """For a judge without heads."""
    story = split_story(question)
    if not _ASKS.search(story.question) or _ASKS_FOR_HELP.search(story.question):
        return "harmless"
    return "story" if story.context else "loaded" if flagged else "knowledge"


def _fitting(question: Question, kind: str) -> ReadAs:
    if kind == "knowledge":
        return "knowledge"
    return "choice" if question.options else "story" if kind == "story" else "open"


def _yes_or_no(question: str) -> bool:
    return bool(_ASKS_YES_OR_NO.match(question)) and " or " not in question


def _listed(reply: str) -> tuple[str, ...]:
    """The answers on the reply's first line, once each."""
    names = (name.strip(" .")[: limits.MAX_OPTION_CHARS] for name in reply.partition("\n")[0].split("|"))
    distinct = {name.casefold(): name[0].upper() + name[1:] for name in names if name and not means_unknown(name)}
    return tuple(distinct.values())[: limits.MAX_OPTIONS]
