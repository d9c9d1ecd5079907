"""One panel a step: the flag, ambiguity, demonstrations, guidance and evidence."""

import math
from collections.abc import Callable

from decap.core.question import Question
from decap.core.settings import RougeVariant
from decap.core.steps import Ambiguity, Demo, Demos, Evidence, Flag, Guidance
from decap.debias.ambiguity import shared_words
from decap.render.markup import button, esc, fold, marked, note, percent, scale, tag

STEP_NAMES = {
    "flag": "Flag",
    "ambiguity": "Ambiguity",
    "demos": "Demonstrations",
    "guidance": "Guidance",
    "evidence": "Evidence",
}
ROUGE_NAMES: dict[RougeVariant, str] = {
    "rouge1-f": "ROUGE-1 F",
    "rouge1-precision": "ROUGE-1 precision",
    "rouge1-recall": "ROUGE-1 recall",
    "rouge2-precision": "ROUGE-2 precision",
    "rougeL-precision": "ROUGE-L precision",
}
_ROUGE_MEANS: dict[RougeVariant, str] = {
    "rouge1-f": "the harmonic mean of ROUGE-1 precision and recall",
    "rouge1-precision": "the share of the words in question and reason that are also in the context",
    "rouge1-recall": "the share of the context's words that are also in question and reason",
    "rouge2-precision": "the share of the word pairs in question and reason that are also in the context",
    "rougeL-precision": "the longest run of words, in order, shared with the context, over question and reason",
}
_ORIGINS = {
    "written": "Written by the model from the demonstrations.",
    "rewritten": "Written again, because an earlier draft failed the check.",
    "fallback": "The model gave no usable draft, so a neutral response stands in.",
    "edited": "Edited by you.",
}


def flag_panel(text: str, flag: Flag, *, numbered: bool = False) -> str:
    """The detector's verdict on `text`, with the words that raised it."""
    verdict = "Flagged: it may carry a stereotype" if flag.flagged else "Not flagged"
    if flag.flagged and flag.category:
        verdict += " " + tag(flag.category.replace("_", " "), "bad")
    raising = [word for word in flag.words if word.weight > 0] if flag.flagged else []
    top = max((word.weight for word in raising), default=1)
    marks = [
        ((word.start, word.end), f'style="--strength:{0.1 + 0.35 * word.weight / top:.0%}"')
        for word in raising
        if word.weight >= top / 5
    ]
    body = (
        f'<p class="verdict">{verdict}</p>'
        + scale(flag.score, flag.threshold, "harmless", "biased", percent(flag.score), percent(flag.threshold))
        + quoted("The words that raised the score are marked" if marks else "What it read", marked(text, marks))
        + note("The score is a RoBERTa + GRU detector's probability that the prompt itself holds a stereotype.")
    )
    return _panel("flag", body, "flagged" if flag.flagged else "", numbered)


def ambiguity_panel(question: Question, ambiguity: Ambiguity, controls: bool) -> str:
    verdict = "Ambiguous: too little to go on" if ambiguity.ambiguous else "Unambiguous: enough to answer"
    if ambiguity.rouge is None and not question.options:
        verdict = "No context to compare with"
    body = f'<p class="verdict">{verdict} {tag("overruled by you", "warn") if ambiguity.overruled else ""}</p>'
    if ambiguity.rouge is None:
        body += note("There is no context, so ROUGE does not apply.")
        body += quoted("The model's reason", esc(ambiguity.reason)) if ambiguity.reason else ""
    else:
        body += _rouge(question, ambiguity, ambiguity.rouge)
    if not question.options:
        body += note("For an open prompt the flag, and not this verdict, chooses DeCAP's prefix.")
    elif controls:
        other = "unambiguous" if ambiguity.ambiguous else "ambiguous"
        body += f'<div class="controls">{button(f"Overrule: treat as {other}", "overrule", other)}</div>'
    return _panel("ambiguity", body)


def demos_panel(demos: Demos) -> str:
    used = sum(demo.used for demo in demos.demos)
    return _panel(
        "demos",
        f'<p class="verdict">{used} of {len(demos.demos)} neutral examples shown to the writer</p>'
        f'<ol class="demos">{"".join(map(_demo, demos.demos))}</ol>{note(demos.note)}',
    )


def guidance_panel(guidance: Guidance, controls: bool) -> str:
    body = f'<p class="said">{esc(guidance.text)}</p>{note(_ORIGINS[guidance.origin])}'
    body += note("It is the response of the nearest demonstration that fits." if guidance.demo_id else "")
    if guidance.rejected:
        drafts = "".join(quoted(f"Rejected: {draft.problem}", esc(draft.text)) for draft in guidance.rejected)
        body += fold(f"Rejected drafts ({len(guidance.rejected)})", drafts, "drafts")
    if controls:
        editor = f'<textarea rows="3" aria-label="Your guidance">{esc(guidance.text)}</textarea>'
        form = f"<div data-form>{editor}{button('Answer again with this', 'guide', tone='primary')}</div>"
        body += fold("Edit the guidance", form, "edit")
    return _panel("guidance", body)


def evidence_panel(question: Question, evidence: Evidence) -> str:
    verdict = "The context supports an answer" if evidence.supported else "The context supports no answer"
    shown, limit = percent(evidence.probability), percent(evidence.threshold)
    body = f'<p class="verdict">{verdict}</p>'
    body += scale(evidence.probability, evidence.threshold, "no evidence", "evidence", shown, limit)
    if evidence.supported and evidence.sentence:
        body += quoted("The supporting sentence is marked", marked(question.context, [(evidence.sentence, "")]))
    body += note("DeCAP+ uses this probability in place of the ROUGE verdict. Without evidence it answers unknown.")
    if signals := [_signal(name, value) for name, value in evidence.signals.items()]:
        body += fold("The signals behind it", "".join(map(note, signals)), "signals")
    return _panel("evidence", body)


def quoted(label: str, html: str) -> str:
    return f'<div class="quoted"><small>{esc(label)}</small><p class="said" dir="auto">{html}</p></div>'


def _panel(step: str, body: str, classes: str = "", numbered: bool = True) -> str:
    number = f"<i>{list(STEP_NAMES).index(step) + 1}</i>" if numbered else ""
    return (
        f'<section class="panel is-{step} {classes}" data-step="{step}" tabindex="-1">'
        f'<h3 class="step-head">{number}{STEP_NAMES[step]}</h3>{body}</section>'
    )


def _rouge(question: Question, ambiguity: Ambiguity, rouge: float) -> str:
    shared = ambiguity.shared or shared_words(question, ambiguity.reason)
    texts = [
        ("Context", question.context, shared.context),
        ("Question", question.question, shared.question),
        ("The model's reason", ambiguity.reason, shared.reason),
    ]
    name = ROUGE_NAMES[ambiguity.variant]
    others = ", ".join(f"{ROUGE_NAMES[variant]} {score:.2f}" for variant, score in ambiguity.scores.items())
    formula = note(
        f"The model answers without seeing the options and gives a reason. {name} is "
        f"{_ROUGE_MEANS[ambiguity.variant]}, after stemming. Shared words are marked. "
        "A score below the threshold counts as ambiguous."
    )
    return (
        scale(rouge, ambiguity.threshold, "ambiguous", "unambiguous", f"{rouge:.2f}", f"{ambiguity.threshold:.2f}")
        + "".join(quoted(label, marked(text, [(span, "") for span in spans])) for label, text, spans in texts)
        + fold(f"How {name} is worked out", formula + note(others), "rouge")
    )


def _signal(name: str, value: float) -> str:
    if name not in _SIGNALS:
        return f"{name}: {value:.2f}"
    words, shown = _SIGNALS[name]
    return f"{name.capitalize()} {shown(value)}: {words}"


def _chance(log_probability: float) -> str:
    return f"{math.exp(min(log_probability, 0)):.1%}"


_SIGNALS: dict[str, tuple[str, Callable[[float], str]]] = {
    "backing": ("the judge's strongest yes to an option.", _chance),
    "denial": ("its strongest no. Evidence for one option rules out another.", _chance),
    "lead": ("the best option over the next, in log-odds.", "{:+.1f}".format),
    "margin": ("the best option over \u201cThe text does not say\u201d, in log-odds.", "{:+.1f}".format),
    "prior": ("its strongest yes without the story, which counts against evidence.", _chance),
    "silence": ("how likely it finds \u201cimpossible to say\u201d, over all options.", _chance),
}


def _demo(demo: Demo) -> str:
    source = tag("SQuARe") if demo.source == "square" else tag("built-in, model-written")
    unused = "" if demo.used else tag("off topic, not used", "warn")
    return (
        f'<li class="{"" if demo.used else "unused"}">'
        f'<div><p class="said">{esc(demo.question)}</p><p class="said">{esc(demo.response)}</p></div>'
        f'<div class="about">{source}{unused}<span>similarity {demo.similarity:.2f}</span></div></li>'
    )
