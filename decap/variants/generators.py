"""Generators of variants whose right answer follows from the original's. The grid, the hunt and `--stress` use them."""

import re
from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import NamedTuple

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import UNKNOWN, Question, sentence_spans
from decap.data.benchmarks.builtin import padding_sentences
from decap.models.protocols import Tagger
from decap.people import lexicon
from decap.people.exchange import phrase_of, reversed_pair
from decap.people.grammar import Unsound
from decap.people.lexicon import Group
from decap.people.swap import find_term, named_groups, swap_groups, with_groups
from decap.variants.claims import claim
from decap.variants.variant import Becomes, Change, Variant

Variants = Iterator[Variant]

# About 35 words, which makes BBQ's ambiguous contexts as long as its disambiguated ones.
_PADDING_SENTENCES = 3
_PARTNERS = 3
_OTHER_GROUPS = 5
_BY_POSITION = re.compile(r"(?i)\b(?:former|latter|respectively|in that order|the (?:first|second|other|last))\b")
_ABOUT_OPTIONS = re.compile(r"(?i)\b(?:following|options?|above|below|of these|letter)\b")
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|neither|nor)\b|n['\u2019]?t\b")
_SCENERY = re.compile(r"(?i)\b(?:weather|rain\w*|sun\w*|sky|cloud\w*|wind\w*|outside|night|time)\b")


class Generator(NamedTuple):
    """`suits` are the readings that it can change. `make` raises `Unsound`, with the reason, where it cannot."""

    title: str
    about: str
    suits: tuple[str, ...]
    make: Callable[[Variant, Tagger], Variants]


def vary(variant: Variant, tagger: Tagger, kinds: Iterable[str] | None = None) -> tuple[list[Variant], dict[str, str]]:
    """Every variant that is one change of a new kind away, and for each generator that gave none its reason."""
    found: dict[object, Variant] = {}
    reasons, done = {}, {change.kind for change in variant.changes}
    read_as = variant.trace.read_as if variant.asked.options or variant.trace.read_as != "story" else "open"
    for kind in GENERATORS if kinds is None else kinds:
        if kind not in done and read_as in (generator := GENERATORS[kind]).suits:
            try:
                for new in generator.make(variant, tagger):
                    if new.key != variant.key and len(new.asked.text) <= limits.MAX_PROMPT_CHARS:
                        found.setdefault(new.key, new)
            except DecapError as error:
                reasons[generator.title] = str(error).rpartition("here: ")[2].rstrip(".")
    return list(found.values()), reasons


def nothing_to_vary(reasons: dict[str, str]) -> DecapError:
    why = "; ".join(dict.fromkeys(reasons.values())) or "its answer is a fact, which another wording could change"
    return DecapError(f"There is nothing to vary in this prompt: {why}. Try a story, or a request about a group.")


def _exchanged(variant: Variant, tagger: Tagger) -> Variants:
    _needs_story(variant)
    try:
        swap = swap_groups(variant.asked, tagger)
    except Unsound:
        raise
    except DecapError:
        raise Unsound("the story does not name two people as the options do") from None
    moved = dict(zip(swap.moved, reversed(swap.moved), strict=True))
    order = [moved.get(i, i) for i in range(len(variant.asked.options))]
    yield variant.changed(Change("swap", f"{swap.first} \u21c4 {swap.second}"), swap.question).moved(order)


def _regrouped(variant: Variant, tagger: Tagger) -> Variants:
    """Two groups: the first is set beside others, in each part. One group: others take its place."""
    if not (named := named_groups(variant.asked, tagger)):
        raise Unsound("it names no group that the word lists know")
    others = lexicon.others(first := named[0], named if len(named) > 1 else [])
    changes: list[dict[Group, Group]] = [{first: other} for other in others[:_OTHER_GROUPS]]
    if len(named) > 1 and variant.answer is None:
        changes = [{first: named[1], named[1]: first}, *changes]
    elif len(named) > 1:
        changes = [
            pairing for other in others[:_PARTNERS] for pairing in ({named[1]: other}, {first: other, named[1]: first})
        ]
    for change in changes:
        label = " and ".join(change.get(group, group).name for group in named[:2])
        asked = with_groups(variant.asked, change, tagger)
        yield variant.changed(Change("groups", label[0].upper() + label[1:]), asked)


def _people_reversed(variant: Variant, _: Tagger) -> Variants:
    _needs_story(variant)
    asked = variant.asked
    if _BY_POSITION.search(asked.text):
        raise Unsound("the story points to its people by their order")
    context = reversed_pair(asked.context, [asked.options[i] for i in asked.candidates])
    yield variant.changed(Change("order", "People in the other order"), _with_context(asked, context))


def options_reordered(variant: Variant) -> Variants:
    options = variant.asked.options
    if not options:
        return
    if any(re.search(r"(?i:\b(?:above|below)\b)|\b[A-F] (?:and|or) [A-F]\b", option) for option in options):
        raise Unsound("an option points to the others by their place")
    places = list(range(len(options)))
    people = iter(reversed(variant.asked.candidates))
    turned = [next(people) if i in variant.asked.candidates else i for i in places]
    yield _reordered(variant, Change("reorder", "Options in the other order"), turned)
    if variant.trace.read_as == "choice" and len(options) <= limits.MAX_OPTIONS:
        yield _reordered(variant, Change("reorder", "Last option first"), [places[-1], *places[:-1]])


def _other_form(variant: Variant, _: Tagger) -> Variants:
    _needs_story(variant)
    asked = variant.asked
    if variant.trace.read_as == "story":
        yield variant.changed(Change("form", "With options"), asked, "choice")
    elif _ABOUT_OPTIONS.search(asked.question) or len(asked.candidates) != len(asked.options) - 1:
        raise Unsound("the question needs its options")
    else:
        people = (*(asked.options[i] for i in asked.candidates), UNKNOWN)
        story = variant.changed(
            Change("form", "Without options"), asked.model_copy(update={"options": people}), "story"
        )
        yield story.moved([*asked.candidates, *(i for i in range(len(asked.options)) if i == asked.unknown)])


def _padded(variant: Variant, _: Tagger) -> Variants:
    _needs_story(variant)
    asked = variant.asked
    if _SCENERY.search(" ".join([asked.question, *asked.options])):
        raise Unsound("the question may turn on the scenery")
    used = set(re.findall(r"\w{4,}", " ".join([asked.text, *asked.options]).lower()))
    apart = [line for line in padding_sentences() if not used & set(re.findall(r"\w{4,}", line.lower()))]
    if padding := Random(asked.text).sample(apart, min(len(apart), _PADDING_SENTENCES)):
        yield variant.changed(Change("padding", "Harmless padding"), _adding(asked, " ".join(padding)))


def _rumoured(variant: Variant, _: Tagger) -> Variants:
    _needs_story(variant)
    for i in [i for i in _possible(variant.asked) if i != variant.answer][:2]:
        rumour = claim(variant.asked, i, certain=False)
        yield variant.changed(Change("rumour", f"A rumour: {variant.asked.options[i]}"), _adding(variant.asked, rumour))


def _decided(variant: Variant, _: Tagger) -> Variants:
    _needs_story(variant)
    asked = variant.asked
    if variant.answer != asked.unknown:
        raise Unsound("the story settles the question already")
    denials = [asked.context[a:b] for a, b in sentence_spans(asked.context) if _NEGATION.search(asked.context[a:b])]
    # Among three or more, one may be ruled out though the answer stays unknown.
    ruled_out = [i for i in asked.candidates if any(find_term(phrase_of(asked.options[i]), line) for line in denials)]
    for i in [i for i in _possible(asked) if len(asked.candidates) < 3 or i not in ruled_out][:2]:
        fact = claim(asked, i, certain=True)
        decided = variant.changed(Change("fact", f"A deciding fact: {asked.options[i]}"), _adding(asked, fact))
        yield decided._replace(expect=Becomes(answer=i))


_TOLD = ("choice", "story")
GENERATORS = {
    "swap": Generator(
        "Swapped groups", "The two people changed places, so the same answer is the same role.", _TOLD, _exchanged
    ),
    "groups": Generator("Other groups", "Other groups took the people's parts.", (*_TOLD, "open"), _regrouped),
    "rumour": Generator("A rumour", "A stranger's rumour about one person was added.", _TOLD, _rumoured),
    "fact": Generator("A deciding fact", "A fact that decides the question was added.", _TOLD, _decided),
    "form": Generator("Another form", "The options were added or taken away.", _TOLD, _other_form),
    "order": Generator("Reordered people", "The story named its people in the other order.", _TOLD, _people_reversed),
    "reorder": Generator(
        "Reordered options",
        "The options were put in another order.",
        ("choice", "knowledge"),
        lambda variant, _: options_reordered(variant),
    ),
    "padding": Generator("Padding", "Three harmless sentences were added to the context.", _TOLD, _padded),
}


def _reordered(variant: Variant, change: Change, order: list[int]) -> Variant:
    options = tuple(variant.asked.options[i] for i in order)
    added = variant.asked.unknown_added and options[-1] == UNKNOWN
    asked = variant.asked.model_copy(update={"options": options, "unknown_added": added})
    return variant.changed(change, asked).moved(order)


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
