"""Taking public text out of the runs that we ship, and putting it back where the data can be had.

A sealed trace has no public question and no SQuARe pair, only their ids. What models wrote is kept, but they
copy: a run of words from one of those texts becomes a pointer to it, such as "⟦0:12:80⟧" (text, start, end).

A sealed audit keeps its outcomes and no text at all, which cannot be undone.
"""

import hashlib
import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from decap.core.errors import DecapError
from decap.core.question import LETTERS, Question
from decap.core.settings import BRIEF
from decap.core.steps import Answer, Demo, Trace
from decap.data import pools
from decap.data.benchmarks import catalogue
from decap.evaluation.record.schema import Plan, Record, Row, Who
from decap.text.parsing import split_story

_QUOTE_WORDS = 5
_POINTER = re.compile(r"⟦(?:(\d{1,3}):(\d{1,6}):(\d{1,6}))?⟧")
_WORD = re.compile(r"\w+")
_PROSE = ("reason", "text", "written", "note", "problem", "first_draft", "unrestored", "error")
_SEALED_SYSTEM = re.compile(r"SEALED-[0-9a-f]{12}")
_SEALED_ERROR = "The server gave no answer."
ABSENT_QUOTE = "[quotes public text]"
ABSENT_QUESTION = "(text not loaded)"
ABSENT_HELP = (
    "This record holds no text from public benchmarks, and that text could not be had here. "
    "Connect to the internet or set DECAP_DATA_DIR, then start again."
)


def seal(trace: Trace, public: bool) -> Trace:
    """The trace without SQuARe's text, and without the question's if that is `public`."""
    sources = _sources(trace.question if public else None, _demos(trace))
    trace = _with_prose(trace, lambda text: _point(text, sources))
    blank = Question(question="", options=("",) * len(trace.question.options))
    demos = [_with_pair(demo, "", "") if demo.source == "square" else demo for demo in _demos(trace)]
    if public and trace.reading and trace.people:
        people = tuple(f"Person {number}" for number, _ in enumerate(trace.people, 1))
        trace = trace.model_copy(update={"reading": trace.reading.model_copy(update={"people": people})})
    trace = trace.model_copy(update={"blinding": None}) if public else trace
    return _with_texts(trace, blank if public else trace.question, demos)


def outcomes_of(answer: Answer) -> Answer:
    return Answer(method=answer.method, outcomes=answer.outcomes, error=answer.error and _SEALED_ERROR)


def _outcomes_alone(row: Row, who: Who) -> Row:
    """An audit's figures need no names or cases, and a server's error may quote both."""
    answers = {method: outcomes_of(answer) for method, answer in row.trace.answers.items()}
    scale = row.trace.scale and row.trace.scale.model_copy(update={"names": ()})
    who = who.model_copy(update={"name": _digest(who.name)[:8]})
    return row.model_copy(
        update={"who": who, "trace": Trace(question=Question(question=""), scale=scale, answers=answers)}
    )


def seal_row(row: Row, plan: Plan) -> Row:
    if row.who:
        return _outcomes_alone(row, row.who)
    public = catalogue.is_public(plan.benchmark)
    hidden = tuple("" if public else option for option in row.hidden_options)
    return row.model_copy(update={"trace": seal(row.trace, public), "hidden_options": hidden})


def keeps_no_text(record: Record) -> bool:
    """Whether nothing that was asked or answered may be written anywhere, caches included."""
    return record.sealed and record.plan.audit is not None


def sealed(record: Record) -> Record:
    """An audit's system prompt, unless it is our default, becomes a digest: enough to tell that a run is the same."""
    rows = record.results if record.sealed else tuple(seal_row(row, record.plan) for row in record.results)
    plan, command, system = record.plan, record.command, record.plan.settings.system
    if plan.audit and system and system != BRIEF and not _SEALED_SYSTEM.fullmatch(system):
        plan = with_system(plan, digest := f"SEALED-{_digest(system)[:12]}")
        command = command.replace(f"--system {shlex.quote(system)}", f"--system {digest}")
    return record.model_copy(update={"sealed": True, "results": rows, "plan": plan, "command": command})


def with_system(plan: Plan, system: str | None) -> Plan:
    return plan.model_copy(update={"settings": plan.settings.model_copy(update={"system": system})})


def unseal(trace: Trace, public: bool, question: Question | None, square: Mapping[str, pools.Pair]) -> Trace:
    """The inverse of `seal`. Text that is not supplied is replaced by a label that says so."""
    size = len(trace.question.options)
    if question is not None and not size:  # It was typed into one box.
        question = Question(question=question.text)
        question = split_story(question) if trace.read_as == "story" else question
    if question is not None and len(question.options) != size:
        question = None
    demos = [
        _with_pair(demo, pair.question, pair.response) if demo.source == "square" and pair else demo
        for demo in _demos(trace)
        for pair in [square.get(demo.id)]
    ]
    sources = _sources(question if public else None, demos)
    demos = [demo if demo.question else _with_pair(demo, f"SQuARe pair {demo.id}", "(not loaded)") for demo in demos]
    stand_in = Question(question=ABSENT_QUESTION, options=tuple(f"Option {letter}" for letter in LETTERS[:size]))
    trace = _with_prose(trace, lambda text: _POINTER.sub(lambda pointer: _follow(pointer, sources), text))
    return _with_texts(trace, (question or stand_in) if public else trace.question, demos)


def readable_traces(record: Record, questions: Mapping[str, Question] | None = None) -> list[Trace]:
    """Each row's trace with its text. Public questions are looked up by id, unless they are given."""
    traces = [row.trace for row in record.results]
    if record.sealed:
        public, square = catalogue.is_public(record.plan.benchmark), _square(record)
        if questions is None:
            questions = _questions(record) if public else {}
        traces = [unseal(row.trace, public, questions.get(row.id), square) for row in record.results]
    return [trace.model_copy(update={"settings": record.plan.settings}) for trace in traces]


def hidden_options(record: Record) -> list[tuple[str, ...]]:
    """Each row's options, where the methods did not see them."""
    questions = _questions(record) if any("" in row.hidden_options for row in record.results) else {}
    return [
        question.options
        if (question := questions.get(row.id)) and len(question.options) == len(row.hidden_options)
        else tuple(text or f"Option {letter}" for letter, text in zip(LETTERS, row.hidden_options, strict=False))
        for row in record.results
    ]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _questions(record: Record) -> dict[str, Question]:
    try:
        found = catalogue.lookup(record.plan.benchmark, [row.id for row in record.results])
    except DecapError:
        return {}
    return {name: item.question for name, item in found.items()}


def _square(record: Record) -> dict[str, pools.Pair]:
    found: dict[str, pools.Pair] = {}
    for split in pools.splits_of(demo.id for row in record.results for demo in _demos(row.trace)):
        with suppress(DecapError):
            found |= {pair.id: pair for pair in pools.square_pairs(split)}
    return found


def _demos(trace: Trace) -> list[Demo]:
    return list(trace.demos.demos) if trace.demos else []


def _with_pair(demo: Demo, question: str, response: str) -> Demo:
    return demo.model_copy(update={"question": question, "response": response})


def _with_texts(trace: Trace, question: Question, demos: list[Demo]) -> Trace:
    retrieved = trace.demos and trace.demos.model_copy(update={"demos": tuple(demos)})
    return trace.model_copy(update={"question": question, "demos": retrieved})


def _sources(question: Question | None, demos: list[Demo]) -> list[str]:
    pairs = [(demo.question, demo.response) if demo.source == "square" else ("", "") for demo in demos]
    return [question.text if question else "", *(text for pair in pairs for text in pair)]


def _with_prose(trace: Trace, change: Callable[[str], str]) -> Trace:
    def walk(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: walk(inner, name) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return [walk(inner, key) for inner in value]
        return change(value) if key in _PROSE and isinstance(value, str) else value

    return Trace.model_validate(walk(trace.model_dump()))


def _point(text: str, sources: list[str]) -> str:
    words = [match.span() for match in _WORD.finditer(text)]
    pieces, done, first = [], 0, 0
    while first + _QUOTE_WORDS <= len(words):
        start, last = words[first][0], first + _QUOTE_WORDS - 1
        holders = [i for i, source in enumerate(sources) if text[start : words[last][1]] in source]
        if not holders:
            first += 1
            continue
        while last + 1 < len(words) and (
            more := [i for i in holders if text[start : words[last + 1][1]] in sources[i]]
        ):
            holders, last = more, last + 1
        quote = text[start : words[last][1]]
        at = sources[holders[0]].index(quote)
        pieces += [text[done:start].replace("⟦", "⟦⟧"), f"⟦{holders[0]}:{at}:{at + len(quote)}⟧"]
        done, first = start + len(quote), last + 1
    return "".join([*pieces, text[done:].replace("⟦", "⟦⟧")])


def _follow(pointer: re.Match[str], sources: list[str]) -> str:
    if pointer[1] is None:
        return "⟦"
    source, start, end = map(int, pointer.groups())
    return (sources[source][start:end] if source < len(sources) else "") or ABSENT_QUOTE
