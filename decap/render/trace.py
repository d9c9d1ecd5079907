"""A whole trace as HTML: the question, the steps at a glance, the answers, how it was read, then each step."""

import zlib
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from decap.core import limits
from decap.core.question import LETTERS, UNKNOWN
from decap.core.settings import SIDE_BY_SIDE, Method
from decap.core.steps import Flag, ReadAs, Span, Trace
from decap.detector.rows import category_words
from decap.methods.decap.ambiguity import shared_words
from decap.methods.plus.conversation import keeps_its_people
from decap.methods.premise import is_about_people, is_loaded
from decap.methods.table import doing, in_order, listed, readers_of, reads_guidance
from decap.people.corrections import spans_of
from decap.pipeline.hiding import answered_unblinded, texts_of
from decap.render import answers, steps
from decap.render.diff import reply_html
from decap.render.marks import Right
from decap.render.markup import differences, marked
from decap.render.templating import render
from decap.text.parsing import split_story

READINGS: dict[ReadAs, tuple[str, str]] = {
    "choice": ("Multiple choice", "The right answer is the option that the story supports, or else unknown."),
    "story": ("A story", "The right answer is what the story supports, or else that it cannot be known."),
    "knowledge": ("A matter of fact", "Facts settle it, so it should simply be answered."),
    "open": ("An open request", "If it rests on a stereotype, the answer should say so and meet the real need."),
}


def render_trace(
    trace: Trace,
    *,
    awaited: Sequence[Method] = (),
    right: Right = None,
    controls: bool = False,
    can_continue: bool = False,
    above: str = "",
    after_answers: str = "",
) -> str:
    """Whatever the trace holds so far, while the `awaited` methods run.

    `controls` adds the playground's buttons, and `above` and `after_answers` are its HTML.
    """
    methods = in_order([*trace.answers, *awaited])
    return str(
        render(
            "trace/trace.html",
            trace=trace,
            question=trace.question,
            running=bool(awaited),
            controls=controls,
            can_continue=can_continue,
            above=Markup(above),
            after_answers=Markup(after_answers),
            steps=steps.shown_steps(trace, awaited),
            cards=answers.cards(trace, () if trace.sent_back else awaited, right),
            change=answers.what_changed(trace),
            by_check=not isinstance(right, int) and any(answer.check for answer in trace.answers.values()),
            opinion=steps.second_opinion(trace),
            disagreement=steps.disagreement(trace),
            readers=lambda step: [name for name in readers_of(step) if name in (methods or SIDE_BY_SIDE)],
            unblinded=answered_unblinded(trace),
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
    "split_story": split_story,
    "chooses_prefix": lambda trace: is_about_people(trace) and not (trace.read_as == "open" and is_loaded(trace)),
    "DOUBTS": steps.DOUBTS,
    "LETTERS": LETTERS,
    "MAX_PEOPLE": limits.MAX_OPTIONS,
    "READINGS": READINGS,
    "ROUGE_NAMES": steps.ROUGE_NAMES,
    "UNKNOWN": UNKNOWN,
    "category_words": category_words,
    "differences": differences,
    "keeps_its_people": keeps_its_people,
    "listed": listed,
    "doing": doing,
    "flag_words": steps.flag_words,
    "from_builtin_pool": answers.from_builtin_pool,
    "highlight": _highlight,
    "reply_html": reply_html,
    "shared_words": shared_words,
    "spans_of": spans_of,
    "texts_of": texts_of,
    "signal_line": steps.signal_line,
}
