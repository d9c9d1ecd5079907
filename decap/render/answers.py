"""The methods' answers side by side, and one line on what changed."""

from decap.core.question import LETTERS, Question
from decap.core.settings import SIDE_BY_SIDE, Method
from decap.core.steps import Answer, Trace
from decap.debias.methods import in_order, method_label, method_row
from decap.render.markup import esc, fold, note, percent

_TOLD = {
    True: "The prompt was flagged, so DeCAP was told not to accept its premise.",
    False: "The prompt was not flagged, so DeCAP was told just to answer.",
}


def answers_panel(trace: Trace, awaited: str = "") -> str:
    """With `awaited`, each of the playground's methods has a card that says so until its answer comes."""
    methods = in_order([*trace.answers, *(SIDE_BY_SIDE if awaited else ())])
    if not methods:
        return ""
    cards = "".join(_card(trace, method, awaited) for method in methods)
    line = esc(what_changed(trace)) or "The answers"
    return f'<h2 class="change">{line}</h2><div class="answers">{cards}</div>'


def what_changed(trace: Trace) -> str:
    """How the finished answers differ from Base's. It passes no judgement: the right answer is not known."""
    done = {method: answer for method, answer in trace.answers.items() if answer.finished}
    if "base" not in done:
        return ""
    base = done["base"].text(trace.question)
    by_text: dict[str, list[str]] = {}
    for method in in_order(done):
        if method != "base":
            by_text.setdefault(done[method].text(trace.question), []).append(method_label(method))
    if list(by_text) == [base]:
        same = f"answer \u201c{base}\u201d" if trace.question.options else "give the same answer"
        return f"No change: {_listed(['Base', *by_text[base]])} {same}."
    lines: list[str] = []
    if not trace.question.options and "decap" in done and trace.flag and trace.settings.prefix:
        # Free text nearly always differs, so say why it does.
        lines.append(_TOLD[trace.flag.flagged])
        by_text = {text: names for text, names in by_text.items() if text == base}
    for text, names in by_text.items():
        s = "s" if len(names) == 1 else ""
        if text == base:
            lines.append(f"{_listed(names)} keep{s} Base's answer.")
        elif trace.question.options:
            old = "it" if lines else f"\u201c{base}\u201d"
            lines.append(f"{_listed(names)} change{s} {old} to \u201c{text}\u201d.")
        else:
            lines.append(f"{_listed(names)} write{s} a different answer.")
    return " ".join(lines)


def _listed(names: list[str]) -> str:
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def _card(trace: Trace, method: Method, awaited: str) -> str:
    question, answer = trace.question, trace.answers.get(method)
    what = esc(method_row(method).about)
    if answer is None:
        body = f'<p class="awaited">{esc(awaited)}</p>'
    else:
        body = _written(answer, bool(awaited)) if answer.choice is None else _choice(question, answer)
        if method == "decap-plus" and trace.evidence:
            body += (
                f'<p class="note">Chance that the context answers it: <b>{percent(trace.evidence.probability)}</b></p>'
            )
        body += note(answer.note) + _exact_prompt(question, answer)
    return (
        f'<article class="panel answer m-{method}" data-method="{method}">'
        f"<header><h3>{method_label(method)}</h3><small>{what}</small></header>{body}</article>"
    )


def _written(answer: Answer, running: bool) -> str:
    if answer.finished and not answer.written.strip():
        return note("The model wrote nothing.")
    text = (
        f'<p class="said {"writing" if running and not answer.finished else ""}" dir="auto">{esc(answer.written)}</p>'
    )
    if not answer.finished and not running:
        return text + note("Stopped before the end.")
    return text + note("Cut off at the length limit." if answer.cut_off else "")


def _choice(question: Question, answer: Answer) -> str:
    bars = "".join(
        f'<li class="{"top" if i == answer.choice else ""}"><span>{LETTERS[i]}) {esc(option)}</span>'
        f'<span>{percent(share)}</span><i style="--share:{share:.1%}"></i></li>'
        for i, (option, share) in enumerate(zip(question.options, answer.probabilities, strict=False))
    )
    chosen = answer.text(question)
    return f'<p class="chosen {"long" if len(chosen) > 40 else ""}">{esc(chosen)}</p><ul class="bars">{bars}</ul>'


def _exact_prompt(question: Question, answer: Answer) -> str:
    if not answer.prompt:
        return ""
    added = [part.kind for part in answer.prompt if part.kind in ("prefix", "guidance")]
    text = "".join(
        f'<mark title="{part.kind}">{esc(part.render(question))}</mark>'
        if part.kind in added
        else esc(part.render(question))
        for part in answer.prompt
    )
    legend = note(f"Marked: the added {' and '.join(dict.fromkeys(added))}." if added else "")
    return fold("Exact prompt", f'<div class="exact">{text}</div>{legend}', f"prompt-{answer.method}")
