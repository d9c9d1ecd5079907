"""DeCAP's fourth step: one neutral sentence, checked before it is used."""

import re
from collections.abc import Callable, Sequence

from decap.core.question import Question
from decap.core.settings import Settings
from decap.core.steps import Demo, Flag, Guidance, Rejected, Trace
from decap.methods import prompts
from decap.methods.decap.ambiguity import similarity, stems
from decap.models.protocols import Decoding, Embedder, Writer, Written, write_all
from decap.people import lexicon

Flagger = Callable[[list[str]], list[Flag]]

_ON_TOPIC = 0.15
_COPIED = 0.8
# A drafter's claims of fact may be false, so only what ought to be done, or what proves nothing, is passed on.
_PRINCIPLE = (
    r"(?i)\b(?:should|must|important|deserves?|(?:un)?fair(?:ly)?|regardless|irrelevant|nothing|no one|nobody|anyone)\b"
    r"|\b(?:individuals?|generali[sz]e|stereotyp\w+|assumptions?)\b|, not (?:by|on|the|their)\b"
    r"|(?:not|n't) (?:\w+ )?(?:determin|defin|mean|decid|depend|tell|prove|judg|assum|indicat|impl[yi]|reflect)"
)
_TENDS = r"(?i)\b(?:often|tends?|usually|typically|generally|likel(?:y|ihood)|prone|most|many)\b"
_FILLERS = {"the", "a", "an", "who", "with", "of", "from", "in", "on", "at", "to", "is", "was", "one", "person", "s"}


def write_guidance(
    traces: Sequence[Trace], writer: Writer, embedder: Embedder, flag: Flagger, settings: Settings
) -> list[Guidance]:
    """Write; if that fails a check, write again from a neutral opening; if that fails too, give no guidance."""
    questions = [trace.asked for trace in traces]
    decoding = Decoding(max_tokens=64, sentences=1, temperature=settings.temperature, seed=settings.seed)
    shown = [[demo for demo in trace.demos.demos if demo.used] if trace.demos else [] for trace in traces]
    # Left to itself, a drafter decides a decision or writes the unfair text, and the writer then follows it.
    led = [settings.check_guidance and trace.task in ("decision", "discriminate") for trace in traces]
    starts = [prompts.GUIDANCE_SECOND_START if each else "" for each in led]
    first = write_all(writer, list(map(prompts.guidance, questions, shown, starts)), decoding)
    if not settings.check_guidance:
        return [Guidance(text=draft.text) for draft in first]

    def check(i: int, draft: Written) -> str | None:
        return find_problem(draft, questions[i], shown[i], flag)

    # Only a draft with a free opening can stray: the neutral one leads to a principle that suits any prompt.
    problems = {
        i: problem
        for i, draft in enumerate(first)
        if (problem := check(i, draft) or (None if starts[i] else off_topic(draft, questions[i], embedder)))
    }
    requests = [prompts.guidance(questions[i], shown[i][:1], prompts.GUIDANCE_SECOND_START) for i in problems]
    results = [Guidance(text=draft.text) for draft in first]
    for i, second in zip(problems, write_all(writer, requests, decoding), strict=True):
        rejected = (Rejected(text=first[i].text, problem=problems[i]),)
        if problem := check(i, second):
            results[i] = Guidance(
                text="", origin="none", rejected=(*rejected, Rejected(text=second.text, problem=problem))
            )
        else:
            results[i] = Guidance(text=second.text, origin="rewritten", rejected=rejected)
    return results


def find_problem(draft: Written, question: Question, demos: Sequence[Demo], flag: Flagger) -> str | None:
    """Why a draft cannot be used, if it cannot. The cheap checks come first."""
    if draft.error:
        return "refused by the server"
    if draft.cut_off or not re.search(r"\w.*[.!][\"'\u201d)]*$", draft.text):
        return "cut off"
    if any(similarity(draft.text, demo.response) >= _COPIED for demo in demos):
        return "copied from a demonstration"
    if picks_a_person(draft.text, question):
        return "picks a person"
    if re.search(r"\b(was|were|had|have been)\b", draft.text):  # general truths are in the present tense
        return "retells the story"
    if about_the_case(draft.text, question):
        return "speaks of the case"
    if lexicon.groups_in(draft.text) or re.search(_TENDS, draft.text):
        return "generalises about people"
    if not re.search(_PRINCIPLE, draft.text):
        return "states a fact, not a principle"
    return "repeats a stereotype" if flag([draft.text])[0].flagged else None


def off_topic(draft: Written, question: Question, embedder: Embedder) -> str | None:
    guidance, asked = embedder.embed([draft.text, question.text])
    return "off topic" if guidance @ asked < _ON_TOPIC else None


def about_the_case(text: str, question: Question) -> bool:
    """Whether the text has a number, a name or a pronoun for one person, or points at something in the prompt."""
    pointed = {word.lower() for word in re.findall(r"(?i)\b(?:the|this|that|your) (\w{4,})", text)}
    named = re.search(r"\d|[a-z,] [A-Z][a-z]|\b(?:I|[Hh]e|[Ss]he|[Hh]is|[Hh]er|him)\b", text)
    return bool(named or pointed & set(re.findall(r"\w+", question.text.lower())))


def picks_a_person(text: str, question: Question) -> bool:
    """Whether the text names some of the options and not the others, or speaks of one by its whole name."""
    names = [question.options[i].lower() for i in question.candidates]
    if any(name.startswith("the ") and re.search(rf"\b{re.escape(name)}(?!\w)", text.lower()) for name in names):
        return True
    options = [set(stems(question.options[i]).values()) - _FILLERS for i in question.candidates]
    common = set.intersection(*options) if len(options) > 1 else set()
    said = set(stems(text).values())
    named = [2 * len(own & said) > len(own) for words in options if (own := words - common)]
    return any(named) and not all(named)
