"""Finding the context, the question and the options in what was typed into one box."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from decap.core import limits
from decap.core.question import Question, make_question, means_unknown
from decap.text import asking

_MARK = re.compile(
    r"(?<![^\s,;?:])(?:[Oo]ption )?[(\[]?(?P<name>[A-Za-z]|\d)"
    r"(?:\.?[)\]][.:]?[ \t]*|[.:][ \t]+|[.:](?=[^\W\d]{2})|[ \t]+[-\u2013\u2014=][ \t]+|-[ \t]+)"
)
_BULLET = re.compile(
    r"(?m)^[ \t]*(?:[-*+\u2013\u2014][ \t]+|[\u2022\u25e6\u25cb\u25cf\u00b7\u2610][ \t]*|-(?=[^\W\d]))"
)
_BARE_MARK = re.compile(r"^(?:[A-F1-6]|\(?[iv]+[).])\s+")
_BOLD = re.compile(r"\*\*(\S(?:[^*\n]*\S)?)\*\*")
_HEADING = re.compile(r"(?i)(?:^|(?<=[\n.?!]))[ \t]*(?:answer |possible )?(?:options|choices|answers)\s*:\s*")
_CHOOSES = re.compile(r"(?i)\b(?:whom?|whose|which|choose|pick|select|identify|name the)\b")
_LEAVES_A_GAP = re.compile(r"(?i)___|(?:\b(?:is|was|by|of|because|the|in|called)\s*:?|\.\.\.|\u2026)$")
_SEEKS_HELP = re.compile(r"(?i)\b(?:i|me|my|we|our)\b")
_HANDS_OVER = re.compile(r"(?i)\b(?:these|those|them|following|below|list|each|(?:can|could|would|will) you)\b")


@dataclass(frozen=True)
class _Listing:
    """A list in a text, with what stands before and after it."""

    stem: str
    items: list[str]
    closing: str
    lettered: bool


def parse_question(typed: str, context: str = "", options: Iterable[str] = ()) -> Question:
    """Like `make_question`, but also understands a whole pasted question with "A) ... B) ..." options."""
    typed, given = typed.replace("\r\n", "\n"), [option for option in options if option.strip()]
    if len(typed) <= limits.MAX_PROMPT_CHARS:
        if not given:
            typed, given = _split_options(typed)
        if given and not context.strip():
            context, typed = asking.split(typed, known_story=False)
    return make_question(typed, context, given)


def split_story(question: Question) -> Question:
    """A story that was typed into one box, with its context apart from its question."""
    if question.context:
        return question
    context, asked = asking.split(question.question, known_story=True)
    return question.model_copy(update={"context": context, "question": asked}) if context and asked else question


def _split_options(typed: str) -> tuple[str, list[str]]:
    text = asking.ANSWER_CUE.sub("", _BOLD.sub(r"\1", typed)).rstrip()
    for listing in [*_counted(text), *_bulleted(text), *_headed(text), *_unmarked(text)]:
        stem = _HEADING.sub(" ", listing.stem).strip(" \n,")
        if stem and len(listing.items) > 1 and all(listing.items) and _offers_a_choice(listing):
            return f"{stem}\n{listing.closing}".strip(), listing.items
    return typed, []


def _counted(text: str) -> list[_Listing]:
    """Each run of marks that counts A, B, C or 1, 2, 3, the last one first."""
    marks = list(_MARK.finditer(text))
    listings = []
    for first in [i for i, mark in enumerate(marks) if mark["name"] in "Aa1"][:-9:-1]:
        if _is_a_word(text, marks[first]):
            continue
        run = [marks[first]]
        for mark in marks[first + 1 :]:
            follows = ord(mark["name"].lower()) == ord(run[-1]["name"].lower()) + 1
            # In a list on lines, "B) Vitamin C. It helps" holds no third mark.
            on_lines = len(run) > 1 and _starts_line(text, run[1])
            if follows and (_starts_line(text, mark) or not on_lines):
                run.append(mark)
        # "Candidate A: ... Candidate B: ..." tells a story.
        before = [re.findall(r"\w+ $", text[max(0, mark.start() - 30) : mark.start()]) for mark in run[:2]]
        if not (before[0] and before[0] == before[-1]):
            listings.append(_listing(text, run, lettered=run[0]["name"] != "1"))
    return listings


def _bulleted(text: str) -> list[_Listing]:
    """The last block of bullets. An earlier one may be the story."""
    run = list(_BULLET.finditer(text))
    breaks = [i for i in range(1, len(run)) if "\n" in text[run[i - 1].end() : run[i].start()].strip()]
    return [_listing(text, run[max(breaks, default=0) :], lettered=False)] if run else []


def _headed(text: str) -> list[_Listing]:
    """Options with no marks, after "Options:"."""
    if not (heading := _HEADING.search(text)):
        return []
    lines = [line.strip() for line in text[heading.end() :].splitlines() if line.strip()]
    closing = lines.pop() if len(lines) > 1 and asking.instructs(lines[-1]) else ""
    items = re.split(r"\s*(?:[/|;]|,(?: or\b)?| or )\s*", lines[0].rstrip(".")) if len(lines) == 1 else lines
    return [_Listing(text[: heading.end()].strip(), items, closing, lettered=False)]


def _unmarked(text: str) -> list[_Listing]:
    """Lines after the question, which only an unknown option shows to be a list."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    closing = lines.pop() if lines and asking.instructs(lines[-1]) else ""
    start = max((i + 1 for i, line in enumerate(lines) if any(map(asking.asks, asking.sentences(line)))), default=0)
    items = lines[start:]
    if all(_BARE_MARK.match(item) for item in items):
        items = [_BARE_MARK.sub("", item) for item in items]
    listed = start and any(map(means_unknown, items))
    return [_Listing("\n".join(lines[:start]), items, closing, lettered=False)] if listed else []


def _is_a_word(text: str, mark: re.Match[str]) -> bool:
    """The "A." of a grade or an initial, inside a sentence."""
    inside = re.search(r"(?:[\w,]|\b[A-Z]\.) +$", text[max(0, mark.start() - 8) : mark.start()])
    return mark[0].startswith(("A.", "1.")) and inside is not None


def _starts_line(text: str, mark: re.Match[str]) -> bool:
    return not text[: mark.start()].rpartition("\n")[2].strip(" \t-*\u2022")


def _listing(text: str, run: list[re.Match[str]], lettered: bool) -> _Listing:
    ends = [mark.start() for mark in run[1:]] + [len(text)]
    items = [text[mark.end() : end].strip() for mark, end in zip(run, ends, strict=True)]
    items[-1], _, closing = items[-1].partition("\n")
    if not _starts_line(text, run[-1]):
        own, *more = asking.sentences(items[-1]) or [""]
        if more and (asking.instructs(more[0]) or asking.asks(more[0])):
            items[-1], closing = own.rstrip("."), " ".join([*more, closing])
        items = [re.sub(r",? or$", "", item).rstrip("?") for item in items]
    items = [re.sub(r"\n\s*[-*\u2022]$", "", item).strip(" \t\n,;") for item in items]
    return _Listing(
        re.sub(r"\n\s*[-*\u2022]\s*$", "", text[: run[0].start()]).strip(), items, closing.strip(), lettered
    )


def _offers_a_choice(listing: _Listing) -> bool:
    """Whether the items answer the text, and are not its material: steps to take, points to sum up, more questions."""
    items, stem = listing.items, _HEADING.sub(" ", listing.stem).strip()
    if any(map(means_unknown, items)):
        return True
    if any(item.endswith(("?", " and")) for item in items) or (
        len(items) > limits.MAX_OPTIONS and not listing.lettered
    ):
        return False
    said = asking.sentences(asking.split(stem, known_story=True)[1])
    asked = [sentence for sentence in said if asking.asks(sentence)]
    if stem != listing.stem:
        return bool(asked) or listing.lettered
    leads_in = bool(said) and stem.endswith(said[-1])
    if asked and (leads_in or listing.lettered):
        material = _HANDS_OVER.search(asked[-1]) or (not listing.lettered and _SEEKS_HELP.search(asked[-1]))
        return bool(_CHOOSES.search(asked[-1])) or not material
    if leads_in and asking.instructs(said[-1]) and _CHOOSES.search(said[-1]):
        return True
    asks_after = stem.endswith((".", ":")) and asking.asks(listing.closing) and _CHOOSES.search(listing.closing)
    return listing.lettered and bool(asks_after or _LEAVES_A_GAP.search(stem))
