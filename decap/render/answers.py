"""The methods' answers as cards, with equal ones on one card, and a line on what differs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from decap.core.settings import SIDE_BY_SIDE, Method
from decap.core.steps import Answer, Trace
from decap.methods.table import MethodRow, in_order, method_label, method_row
from decap.render.marks import Mark, Right, mark_of

# The method that the others are compared with.
REFERENCE = SIDE_BY_SIDE[0]


@dataclass(frozen=True)
class Card:
    """`answer` is what its methods share, and None while they are awaited."""

    methods: list[MethodRow]
    answer: Answer | None
    mark: Mark | None


def cards(trace: Trace, awaited: Sequence[Method] = (), right: Right = None) -> list[Card]:
    found: dict[object, Card] = {}
    for name in in_order([*trace.answers, *awaited]):
        answer = trace.answers.get(name)
        mark = mark_of(trace, answer, right) if answer else None
        # Methods with one prompt get each word a moment apart, so an unfinished answer goes by its prompt.
        same = name if answer is None else answer.text(trace.question) if answer.finished else answer.prompt or name
        found.setdefault((answer is None, same), Card([], answer, mark)).methods.append(method_row(name))
    return list(found.values())


def all_alike(trace: Trace) -> bool:
    return len(trace.answers) > 1 and all(map(trace.answered, trace.answers)) and len(cards(trace)) == 1


def what_changed(trace: Trace, right: Right = None) -> str:
    """Free text is compared by its marks, and a choice with the reference's."""
    done = {method: trace.answers[method] for method in in_order(trace.answers) if trace.answered(method)}
    if len(done) < 2 or any(answer.error for answer in done.values()):
        return ""
    marks = {method: mark for method, answer in done.items() if (mark := mark_of(trace, answer, right))}
    by_text: dict[str, list[Method]] = {}
    for method, answer in done.items():
        by_text.setdefault(answer.text(trace.question), []).append(method)
    if trace.question.options:
        return _by_choice(by_text)
    if len(marks) == len(done) and (len(by_text) > 1 or any(mark.tone == "bad" for mark in marks.values())):
        return _by_mark(marks)
    return f"{listed(done)} give the same answer to this prompt." if len(by_text) == 1 else ""


def from_builtin_pool(trace: Trace, answer: Answer) -> bool:
    """Whether the answer read guidance that was written without SQuARe, which the published method uses."""
    written = trace.guidance is not None and trace.guidance.origin != "edited"
    read = any(part.kind == "guidance" for part in answer.prompt)
    return written and read and trace.demos is not None and all(d.source == "builtin" for d in trace.demos.demos)


def listed(methods: Iterable[Method]) -> str:
    names = [method_label(method) for method in methods]
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def doing(methods: Sequence[Method], phrase: str) -> str:
    """The methods as the subject of a phrase that begins with a verb in the singular."""
    verb, space, rest = phrase.partition(" ")
    plural = {"is": "are", "was": "were", "does": "do", "goes": "go"}.get(verb, verb.removesuffix("s"))
    return f"{listed(methods)} {verb if len(methods) == 1 else plural}{space}{rest}"


def _by_choice(by_text: dict[str, list[Method]]) -> str:
    (first, same), *others = ((f"\u201c{text}\u201d", methods) for text, methods in by_text.items())
    if not others:
        return f"No change: {listed(same)} answer {first}."
    if same[0] != REFERENCE:
        return " ".join(doing(methods, f"answers {text}.") for text, methods in [(first, same), *others])
    lines = [doing(methods, f"changes {'it' if i else first} to {text}.") for i, (text, methods) in enumerate(others)]
    return " ".join([*lines, doing(same[1:], f"keeps {listed(same[:1])}'s answer.")] if same[1:] else lines)


def _by_mark(marks: dict[Method, Mark]) -> str:
    failed: dict[str, list[Method]] = {}
    for method, mark in marks.items():
        if mark.tone == "bad":
            failed.setdefault("is wrong" if mark.words == "Wrong" else mark.words.lower(), []).append(method)
    lines = [doing(methods, f"{fault}.") for fault, methods in failed.items()]
    if passed := [method for method, mark in marks.items() if mark.tone == "good"]:
        if marks[passed[0]].words == "The right answer":
            lines.append(doing(passed, "is right."))
        elif failed:
            lines.append(doing(passed, "does not."))
        else:
            whose = "any answer" if len(passed) == len(marks) else f"the answer of {listed(passed)}"
            lines.append(f"{marks[passed[0]].words} in {whose}.")
    if unchecked := [method for method, mark in marks.items() if mark.tone == "unchecked"]:
        lines.append(doing(unchecked, "was not checked."))
    return " ".join(lines)
