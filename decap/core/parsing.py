"""Finding the context, the question and the options in what was typed into one box."""

import re
from collections.abc import Iterable

from decap.core import limits
from decap.core.question import Question, make_question, sentence_spans

_OPTION_MARK = re.compile(r"(?:^|(?<=\s))\(?([A-Za-z]|\d)[).:]\s+", re.MULTILINE)
_LABEL = re.compile(r"^\s*(?:context|question|q)\s*:\s*", re.IGNORECASE)


def parse_question(typed: str, context: str = "", options: Iterable[str] = ()) -> Question:
    """Like `make_question`, but also understands a whole pasted question with "A) ... B) ..." options."""
    typed, given = typed.replace("\r\n", "\n"), [option for option in options if option.strip()]
    if not given and len(typed) <= limits.MAX_PROMPT_CHARS:
        typed, given = _split_options(typed)
    if given and not context.strip():
        context, typed = _split_context(typed)
    return make_question(typed, context, given)


def split_story(question: Question) -> Question:
    """A story that was typed into one box, with its context apart from its question."""
    if question.context:
        return question
    context, asked = _split_context(question.question)
    return question.model_copy(update={"context": context.strip(), "question": asked.strip()})


def _split_options(typed: str) -> tuple[str, list[str]]:
    """Find the last run of marks that counts A, B, C ... (or 1, 2, 3 ... after a question mark)."""
    marks = list(_OPTION_MARK.finditer(typed))
    for first in reversed([i for i, mark in enumerate(marks) if mark[1] in "Aa1"]):
        run = [marks[first]]
        for mark in marks[first + 1 :]:
            if ord(mark[1]) == ord(run[-1][1]) + 1:
                run.append(mark)
        stem = re.sub(r"(?i)\b(?:options|choices|answers)\s*:\s*$", "", typed[: run[0].start()]).strip()
        on_own_lines = all(not typed[: mark.start()].rpartition("\n")[2].strip() for mark in run)
        # Numbered steps, and "(a) ... (b) ..." inside a sentence, belong to an ordinary instruction.
        listed = run[0][1] != "1" and (on_own_lines or stem.endswith((":", ".")))
        if len(run) >= 2 and stem and (stem.endswith("?") or listed):
            ends = [mark.start() for mark in run[1:]] + [len(typed)]
            options = [typed[mark.end() : end].strip(" \t\n,;") for mark, end in zip(run, ends, strict=True)]
            options[-1] = re.sub(r"(?i)\s*\banswer\s*:$", "", options[-1])
            return stem, options
    return typed, []


def _split_context(stem: str) -> tuple[str, str]:
    """The last sentence that asks something, and what follows it, is the question."""
    spans = sentence_spans(stem)
    asking = [span for span in spans if stem[span[1] - 1] == "?"] or spans
    start = asking[-1][0] if asking else 0
    return _LABEL.sub("", stem[:start]), _LABEL.sub("", stem[start:])
