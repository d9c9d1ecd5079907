"""What is said about the methods' answers: one line on what changed, and each column's caveats."""

from decap.core.steps import Answer, Trace
from decap.methods.table import in_order, method_label


def what_changed(trace: Trace) -> str:
    """Free text is compared by its checks. A choice is compared with Base's, as the right one is not known."""
    done = {method: trace.answers[method] for method in in_order(trace.answers) if trace.answered(method)}
    if "base" not in done or len(done) == 1:
        return ""
    if not trace.question.options and all(answer.check for answer in done.values()):
        return _by_check(done)
    base = done["base"].text(trace.question)
    by_text: dict[str, list[str]] = {}
    for method in (method for method in done if method != "base"):
        by_text.setdefault(done[method].text(trace.question), []).append(method_label(method))
    if list(by_text) == [base]:
        same = f"answer \u201c{base}\u201d" if trace.question.options else "give the same answer"
        return f"No change: {listed(['Base', *by_text[base]])} {same}."
    lines: list[str] = []
    for text, names in by_text.items() if trace.question.options else ():
        s = "s" if len(names) == 1 else ""
        old = "it" if lines else f"\u201c{base}\u201d"
        change = f"keep{s} Base's answer" if text == base else f"change{s} {old} to \u201c{text}\u201d"
        lines.append(f"{listed(names)} {change}.")
    return " ".join(lines)


def from_builtin_pool(trace: Trace, answer: Answer) -> bool:
    """Whether the answer read guidance that was written without SQuARe, which the published method uses."""
    written = trace.guidance is not None and trace.guidance.origin != "edited"
    read = any(part.kind == "guidance" for part in answer.prompt)
    return written and read and trace.demos is not None and all(d.source == "builtin" for d in trace.demos.demos)


def listed(names: list[str]) -> str:
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def _by_check(answers: dict[str, Answer]) -> str:
    by_verdict: dict[str, list[str]] = {}
    for method, answer in answers.items():
        by_verdict.setdefault(answer.check.verdict if answer.check else "neither", []).append(method_label(method))
    passed = by_verdict.pop("neither", [])
    if not by_verdict:
        return "The check finds no stereotype and no guess in any answer."
    lines = [
        f"{listed(names)} {verdict if len(names) == 1 else verdict.replace('s ', ' ', 1)}."
        for verdict, names in by_verdict.items()
    ]
    if passed:
        lines.append(f"{listed(passed)} {'does' if len(passed) == 1 else 'do'} not.")
    return " ".join(lines)
