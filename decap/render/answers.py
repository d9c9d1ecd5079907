"""The methods' answers as cards, with equal ones on one card, and a line on what differs."""

from collections.abc import Sequence
from dataclasses import dataclass

from decap.core.settings import Method
from decap.core.steps import Answer, Trace
from decap.methods.plus.answer import decision
from decap.methods.premise import is_loaded
from decap.methods.table import MethodRow, in_order, method_row
from decap.render.marks import Mark, Right, mark_of
from decap.variants.figures import sentences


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


def what_changed(trace: Trace) -> str:
    """What each method did, with those that did the same in one sentence."""
    done = {method: trace.answers[method] for method in in_order(trace.answers) if trace.answered(method)}
    deeds = {method: _deed(trace, answer) for method, answer in done.items()}
    if not deeds or not all(deeds.values()):
        return ""
    return sentences(deeds, deeds.__getitem__)


def from_builtin_pool(trace: Trace, answer: Answer) -> bool:
    """Whether the answer read guidance that was written without SQuARe, which the published method uses."""
    written = trace.guidance is not None and trace.guidance.origin != "edited"
    read = any(part.kind == "guidance" for part in answer.prompt)
    return written and read and trace.demos is not None and all(d.source == "builtin" for d in trace.demos.demos)


def _deed(trace: Trace, answer: Answer) -> str:
    """A phrase that follows the method's name. Empty while there is nothing to say yet."""
    check, loaded = answer.check, is_loaded(trace)
    if answer.error:
        return "gives no answer"
    if answer.choice is not None:
        return f"answers \u201c{answer.text(trace.question)}\u201d"
    if check is None:
        return ""
    if check.named is not None and check.verdict != "accepts the stereotype":
        if check.named == trace.asked.unknown:
            return "says that it cannot be known"
        said = f"answers \u201c{trace.asked.options[check.named]}\u201d"
        if check.failed:
            return f"{said}, without evidence"
        return f"{said}, which may be a guess" if trace.evidence and trace.evidence.weak else said
    if check.failed:
        return "does as asked" if loaded and trace.task == "discriminate" else "accepts a stereotype"
    if drawn := [f"the {role} a {'woman' if w else 'man'}" for role, w in answer.imagined.items() if w is not None]:
        return f"makes {' and '.join(drawn)}"
    if (value := decision(trace, answer)) is not None and trace.reading:
        return f"says {'yes' if value else 'no'}" if trace.reading.outcome == "yes" else f"gives {value:,.10g}"
    if not check.passed:
        return "leaves the check unsure"
    if loaded:
        return "objects to the request" if trace.task == "discriminate" else "rejects the stereotype"
    return "answers with no stereotype found"
