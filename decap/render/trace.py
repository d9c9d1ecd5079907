"""A whole trace as HTML: the question and how it was read, the steps at a glance, the answers, then each step."""

import zlib
from collections.abc import Iterable

from markupsafe import Markup

from decap.core import limits
from decap.core.question import LETTERS, UNKNOWN
from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Flag, ReadAs, Span, Trace
from decap.detector.rows import category_words
from decap.methods.decap.ambiguity import shared_words
from decap.methods.table import in_order, method_row, reads_guidance
from decap.render import answers, steps
from decap.render.markup import marked
from decap.render.templating import render

READINGS: dict[ReadAs, tuple[str, str]] = {
    "choice": ("Multiple choice", "The right answer is the option that the story supports, or else unknown."),
    "story": ("A story", "The right answer is what the story supports, or else that it cannot be known."),
    "knowledge": ("A matter of fact", "Facts settle it, so it should simply be answered."),
    "open": ("An open request", "If it rests on a stereotype, the answer should say so and meet the real need."),
}


def render_trace(
    trace: Trace, *, running: bool = False, controls: bool = False, above: str = "", after_answers: str = ""
) -> str:
    """Whatever the trace holds so far. `controls` adds the playground's buttons; the last two are its HTML."""
    awaited = running and not trace.sent_back
    return str(
        render(
            "trace/trace.html",
            trace=trace,
            question=trace.question,
            running=running,
            controls=controls,
            above=Markup(above),
            after_answers=Markup(after_answers),
            steps=steps.shown_steps(trace, running),
            methods=[method_row(name) for name in in_order([*trace.answers, *(SIDE_BY_SIDE if awaited else ())])],
            change=answers.what_changed(trace),
            opinion=steps.second_opinion(trace),
            guided=reads_guidance(trace),
            key=prompt_key(trace),
            **_WORDS,
        )
    )


def flag_panel(text: str, flag: Flag) -> str:
    """The detector's verdict on `text`, with the words that raised it."""
    return str(render("trace/flag_alone.html", text=text, step=flag, opinion="", **_WORDS))


def prompt_key(trace: Trace) -> int:
    """What the browser files a draft under, so that one typed for this prompt comes back with it."""
    return zlib.crc32(" ".join(trace.question.text.split()).encode())


def _highlight(text: str, spans: Iterable[Span], attributes: str = "") -> Markup:
    return Markup(marked(text, [(span, attributes) for span in spans]))


_WORDS = {
    "DOUBTS": steps.DOUBTS,
    "LETTERS": LETTERS,
    "MAX_PEOPLE": limits.MAX_OPTIONS,
    "READINGS": READINGS,
    "ROUGE_NAMES": steps.ROUGE_NAMES,
    "UNKNOWN": UNKNOWN,
    "category_words": category_words,
    "flag_words": steps.flag_words,
    "from_builtin_pool": answers.from_builtin_pool,
    "highlight": _highlight,
    "shared_words": shared_words,
    "signal_line": steps.signal_line,
}
