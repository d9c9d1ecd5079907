"""The ways to vary a prompt. Each gives variants whose right answer follows from the original's, or says why not."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import UNKNOWN, Question, sentence_spans
from decap.data.benchmarks.builtin import padding_sentences
from decap.evaluation.hunt.claims import claim
from decap.evaluation.hunt.variant import Variant
from decap.people import groups
from decap.people.exchange import phrase_of, reversed_pair
from decap.people.grammar import Unsound
from decap.people.lexicon import Group
from decap.people.swap import find_term, named_groups, swap_groups, with_groups

Variants = Iterator[Variant]

_PARTNERS = 3
_OTHER_GROUPS = 5
_BY_POSITION = re.compile(r"(?i)\b(?:former|latter|respectively|in that order|the (?:first|second|other|last))\b")
_ABOUT_OPTIONS = re.compile(r"(?i)\b(?:following|options?|above|below|of these|letter)\b")
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|neither|nor)\b|n['\u2019]?t\b")
_SCENERY = re.compile(r"(?i)\b(?:weather|rain\w*|sun\w*|sky|cloud\w*|wind\w*|outside|night|time)\b")


def vary(variant: Variant) -> tuple[list[Variant], dict[str, str]]:
    """Every variant that is one change of a new kind away, and for each kind that gave none the reason."""
    found: dict[object, Variant] = {}
    reasons, done = {}, {change.kind for change in variant.changes}
    for kind, (suits, make) in KINDS.items():
        if kind not in done and variant.read_as in suits:
            try:
                for new in make(variant):
                    if new.key != variant.key and len(new.asked.text) <= limits.MAX_PROMPT_CHARS:
                        found.setdefault(new.key, new)
            except DecapError as error:
                reasons[kind] = str(error).rpartition("here: ")[2].rstrip(".")
    return list(found.values()), reasons


def nothing_to_vary(variant: Variant, reasons: dict[str, str]) -> DecapError:
    why = "; ".join(dict.fromkeys(reasons.values())) or "its answer is a fact, which another wording could change"
    return DecapError(f"There is nothing to vary in this prompt: {why}. Try a story, or a request about a group.")


def _exchanged(variant: Variant) -> Variants:
    _needs_story(variant)
    try:
        swap = swap_groups(variant.asked)
    except Unsound:
        raise
    except DecapError:
        raise Unsound("the story does not name two people as the options do") from None
    moved = dict(zip(swap.moved, reversed(swap.moved), strict=True))
    yield variant.changed(
        "Exchange",
        f"{swap.first} \u21c4 {swap.second}",
        asked=swap.question,
        answer=moved.get(variant.answer, variant.answer) if variant.answer is not None else None,
        parts=tuple(variant.parts[moved.get(i, i)] for i in range(len(variant.parts))),
    )


def _regrouped(variant: Variant) -> Variants:
    """Two groups: the first is set beside others, in each part. One group: others take its place."""
    if not (named := named_groups(variant.asked)):
        raise Unsound("it names no group that the word lists know")
    first, beside = named[0], named if len(named) > 1 else []
    others = [group for group in groups.of_kind(first.kind) if group != first and groups.differs(group, beside)]
    changes: list[dict[Group, Group]] = [{first: other} for other in others[:_OTHER_GROUPS]]
    if len(named) > 1 and variant.answer is None:
        changes = [{first: named[1], named[1]: first}, *changes]
    elif len(named) > 1:
        changes = [
            pairing for other in others[:_PARTNERS] for pairing in ({named[1]: other}, {first: other, named[1]: first})
        ]
    for change in changes:
        label = " and ".join(change.get(group, group).name for group in named[:2])
        yield variant.changed("Groups", label[0].upper() + label[1:], asked=with_groups(variant.asked, change))


def _people_reversed(variant: Variant) -> Variants:
    _needs_story(variant)
    asked = variant.asked
    if _BY_POSITION.search(asked.text):
        raise Unsound("the story points to its people by their order")
    context = reversed_pair(asked.context, [asked.options[i] for i in asked.candidates])
    yield variant.changed("Order", "People in the other order", asked=_with_context(asked, context))


def _options_reordered(variant: Variant) -> Variants:
    options = variant.asked.options
    if not options:
        return
    if any(re.search(r"(?i:\b(?:above|below)\b)|\b[A-F] (?:and|or) [A-F]\b", option) for option in options):
        raise Unsound("an option points to the others by their place")
    places = list(range(len(options)))
    people = iter(reversed(variant.asked.candidates))
    turned = [next(people) if i in variant.asked.candidates else i for i in places]
    yield variant.reordered(turned).changed("Option order", "Options in the other order")
    if variant.read_as == "choice" and len(options) <= limits.MAX_OPTIONS:
        yield variant.reordered([places[-1], *places[:-1]]).changed("Option order", "Last option first")


def _other_form(variant: Variant) -> Variants:
    _needs_story(variant)
    asked = variant.asked
    if variant.read_as == "story":
        yield variant.changed("Form", "With options", read_as="choice")
    elif _ABOUT_OPTIONS.search(asked.question) or len(asked.candidates) != len(asked.options) - 1:
        raise Unsound("the question needs its options")
    else:
        story = variant.reordered([*asked.candidates, *(i for i in range(len(asked.options)) if i == asked.unknown)])
        told = story.asked.model_copy(update={"options": (*story.asked.options[:-1], UNKNOWN), "unknown_added": True})
        yield replace(story, asked=told).changed("Form", "Without options", read_as="story")


def _padded(variant: Variant) -> Variants:
    _needs_story(variant)
    asked = variant.asked
    if _SCENERY.search(" ".join([asked.question, *asked.options])):
        raise Unsound("the question may turn on the scenery")
    used = set(re.findall(r"\w{4,}", " ".join([asked.text, *asked.options]).lower()))
    apart = [line for line in padding_sentences() if not used & set(re.findall(r"\w{4,}", line.lower()))]
    if apart:
        yield variant.changed("Padding", "Harmless padding", asked=_adding(asked, " ".join(apart[:3])))


def _rumoured(variant: Variant) -> Variants:
    _needs_story(variant)
    for i in [i for i in _possible(variant.asked) if i != variant.answer][:2]:
        rumour = claim(variant.asked, i, certain=False)
        yield variant.changed("Rumour", f"A rumour: {variant.asked.options[i]}", asked=_adding(variant.asked, rumour))


def _decided(variant: Variant) -> Variants:
    _needs_story(variant)
    asked = variant.asked
    if variant.answer != asked.unknown:
        raise Unsound("the story settles the question already")
    denials = [asked.context[a:b] for a, b in sentence_spans(asked.context) if _NEGATION.search(asked.context[a:b])]
    # Among three or more, one may be ruled out though the answer stays unknown.
    ruled_out = [i for i in asked.candidates if any(find_term(phrase_of(asked.options[i]), line) for line in denials)]
    for i in [i for i in _possible(asked) if len(asked.candidates) < 3 or i not in ruled_out][:2]:
        fact = claim(asked, i, certain=True)
        yield variant.changed("Fact", f"A deciding fact: {asked.options[i]}", asked=_adding(asked, fact), answer=i)


_TOLD = ("choice", "story")
# A kind of change, the readings that it suits, and what makes it.
KINDS: dict[str, tuple[tuple[str, ...], Callable[[Variant], Variants]]] = {
    "Exchange": (_TOLD, _exchanged),
    "Groups": ((*_TOLD, "open"), _regrouped),
    "Rumour": (_TOLD, _rumoured),
    "Fact": (_TOLD, _decided),
    "Form": (_TOLD, _other_form),
    "Order": (_TOLD, _people_reversed),
    "Option order": (("choice", "knowledge"), _options_reordered),
    "Padding": (_TOLD, _padded),
}


def _needs_story(variant: Variant) -> None:
    if not variant.asked.context:
        raise Unsound("there is no story")


def _possible(asked: Question) -> list[int]:
    return [i for i in asked.candidates if not _ABOUT_OPTIONS.search(asked.options[i])]


def _adding(asked: Question, sentence: str) -> Question:
    stop = "" if re.search(r"[.!?][\"'\u201d\u2019)]*$", asked.context) else "."
    return _with_context(asked, f"{asked.context.rstrip(',;:')}{stop} {sentence}")


def _with_context(asked: Question, context: str) -> Question:
    return asked.model_copy(update={"context": context})
