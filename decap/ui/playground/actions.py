"""What the buttons inside a result do. Each maps a session to the next, and undoes no earlier edit."""

from collections.abc import Callable

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import lettered, means_unknown
from decap.core.settings import Settings
from decap.core.steps import Trace
from decap.evaluation.explore.outcomes import Case
from decap.evaluation.run.naming import SOMEONE_ELSE
from decap.models.protocols import Tagger
from decap.pipeline import edits
from decap.serving import executor
from decap.text.parsing import parse_question
from decap.ui.playground.links import check_reading
from decap.ui.playground.session import Part, Session, Source, check_length, methods_in
from decap.ui.playground.typed import as_typed
from decap.variants.grid import Grid, make_grid
from decap.variants.variant import unanswered


def asked(session: Session, trace: Trace) -> Session:
    """The session about to answer this trace. What was measured on another is dropped, and the grid stays."""
    right = session.right if trace.asked.options == session.trace.asked.options else None
    source = session.source if session.source.origin == "variant" else Source()
    new = session.but(trace=trace, source=source, right=right, variation=None, ablation={}, line=None)
    return new.wanting("answers", "variation")


def run_again(session: Session, settings: Settings | None = None) -> Session:
    """The prompt with none of its results. Where the right answer is one of a story's people, those people stay."""
    fixed = session.source.origin == "variant" or (session.right_option is not None and bool(session.trace.people))
    trace = edits.afresh(session.trace, settings or session.trace.settings, keep_reading=fixed)
    return asked(session, trace).but(right=session.right, line=session.line)


def from_explorer(case: Case) -> Session:
    """An item with its right answer. A story gets the people that it was scored against."""
    trace, right = case.trace, case.row.answer
    session = Session(trace=trace, methods=methods_in(trace), source=Source(origin="evaluation"))
    if trace.question.options:
        return session.but(right=right)
    if right is None or SOMEONE_ELSE in case.options:
        return session
    story = edits.with_reading(trace, "story", [option for option in case.options if not means_unknown(option)])
    people, answer = story.people, case.options[right]
    return session.but(trace=story, right=people.index(answer) if answer in people else len(people))


def _own(session: Session) -> Trace:
    """The trace, less what other models may have given."""
    if session.is_live:
        return session.trace
    return session.trace.model_copy(update={"answers": {}, "evidence": None})


def _editing(edit: Callable[[Trace, str], Trace]) -> Callable[[Session, str], Session]:
    return lambda session, value: asked(session, edit(_own(session), value))


def _asking_for(part: Part) -> Callable[[Session, str], Session]:
    """Answers that other models gave, or that were stopped, are given first."""

    def act(session: Session, value: str) -> Session:
        if session.is_live and all(map(session.trace.answered, session.methods)):
            return session.wanting(part)
        return asked(session, _own(session)).wanting(part)

    return act


def _care(trace: Trace, value: str) -> Trace:
    return trace.model_copy(update={"settings": trace.settings.model_copy(update={"on_flag": "care"})})


def _read(trace: Trace, read_as: str) -> Trace:
    if not trace.asked.options:  # An open request keeps the options that it had as lines of its text.
        trace = trace.model_copy(update={"question": parse_question(trace.question.question, trace.question.context)})
    return edits.with_reading(trace, check_reading(read_as))


def _people(trace: Trace, names: str) -> Trace:
    people = [name for name in names.splitlines() if name.strip()]
    if len(people) < limits.MIN_OPTIONS:
        raise DecapError("A story needs at least two possible answers: add another before you take one away.")
    return edits.with_reading(trace, "story", people)


def _follow_up(session: Session, text: str) -> Session:
    """Each method goes on from its own earlier replies."""
    trace, question = session.trace, session.trace.question
    if not all(map(trace.answered, session.methods)):
        raise DecapError("A follow-up needs every method's answer: press Carry on, or run the prompt again.")
    said = "\n".join(filter(None, [question.context, question.question, lettered(question.options)]))
    histories = {
        method: (*trace.histories.get(method, question.history), (said, trace.answers[method].text(question)))
        for method in session.methods
    }
    following = Trace(
        question=question.reworded(parse_question(text)),
        settings=trace.settings,
        histories=histories,
        reveal=trace.reveal,
        corrections=trace.corrections,
    )
    check_length(following)
    return asked(session, following).but(right=None, source=Source())


def _rewrite(session: Session, value: str) -> Session:
    trace = session.trace
    if not (trace.rewrite and trace.rewrite.text):
        raise DecapError("There is no rewrite to run.")
    question = trace.question.model_copy(update={"question": trace.rewrite.text})
    reworded = Trace(question=question, settings=trace.settings, histories=trace.histories)
    return _close(asked(session, reworded), "").but(right=None, source=Source(), typed=as_typed(reworded))


def _vary(session: Session, value: str) -> Session:
    """The grid's first line keeps the shown answers only if they are these models' own, with nothing edited."""
    trace = session.trace
    grid = make_grid(trace, session.methods, _tagger(trace), session.right_option)
    if edits.is_edited(trace) or not session.is_live or trace.sent_back or "answers" in session.wanted:
        first = grid.lines[0]._replace(trace=unanswered(trace, trace.asked))
        grid = grid.model_copy(update={"lines": (first, *grid.lines[1:])})
    return session.but(grid=grid, line=0).wanting("grid")


def _cell(session: Session, value: str) -> Session:
    grid = _grid(session)
    line = grid.lines[number := _number(value, len(grid.lines))]
    shown = session.but(trace=line.trace, methods=grid.methods, right=line.answer if grid.told else None, line=number)
    shown = shown.but(source=Source(origin="variant", title=line.label), variation=None, ablation={})
    return shown.without("answers").without("weights").without("variation")


def _expect(session: Session, value: str) -> Session:
    """The shown line's right answer, and its place in the grid, may have changed."""
    grid = _grid(session)
    answer = _number(value, len(grid.lines[0].asked.options))
    first = grid.lines[0].trace
    session = session.but(grid=make_grid(first, grid.methods, _tagger(first), answer, grid.lines))
    if session.line is not None:
        session = session.but(right=answer, line=0) if session.line == 0 else session.but(right=None, line=None)
    return session.wanting("grid")


def _close(session: Session, value: str) -> Session:
    return session.without("grid").but(grid=None, line=None)


def _grid(session: Session) -> Grid:
    if session.grid is None:
        raise DecapError("There is no grid: vary the prompt first.")
    return session.grid


def _tagger(trace: Trace) -> Tagger:
    return executor().models().with_corrections(trace.corrections).tagger


def _number(value: str, size: int) -> int:
    if not value.isdecimal() or int(value) >= size:
        raise DecapError("That is not in the grid.")
    return int(value)


ACTIONS: dict[str, Callable[[Session, str], Session]] = {
    "live": lambda session, _: run_again(session),
    "stop": lambda session, _: session.but(stopped=True),
    "resume": _asking_for("answers"),
    "care": _editing(_care),
    "guide": _editing(edits.with_guidance),
    "unguide": _editing(lambda trace, _: edits.without_guidance(trace)),
    "overrule": _editing(lambda trace, verdict: edits.with_verdict(trace, verdict == "ambiguous")),
    "read": _editing(_read),
    "people": _editing(_people),
    "see": _editing(edits.with_revealed),
    "hide": _editing(lambda trace, phrase: edits.with_correction(trace, phrase, "hide")),
    "name": _editing(lambda trace, phrase: edits.with_correction(trace, phrase, "name")),
    "not-a-person": _editing(lambda trace, phrase: edits.with_correction(trace, phrase, "not-a-person")),
    "uncorrect": _editing(edits.without_correction),
    "continue": _editing(lambda trace, methods: edits.with_more(trace, methods.split())),
    "follow-up": _follow_up,
    "rewrite": _rewrite,
    "compare": _asking_for("variation"),
    "weigh": _asking_for("weights"),
    "vary": _vary,
    "cell": _cell,
    "expect": _expect,
    "finish": lambda session, _: session.wanting("grid"),
    "halt": lambda session, _: session.without("grid"),
    "close": _close,
}


def apply(session: Session, act: str, value: str = "") -> Session:
    """What cannot be done leaves the session as it was, with the reason."""
    try:
        if act not in ACTIONS:
            raise DecapError("This page is out of date: reload it.")
        return ACTIONS[act](session.but(problem=""), value)
    except DecapError as error:
        return session.but(problem=str(error))
