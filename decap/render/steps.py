"""The steps of a trace as the page names them. A step with no row here, or no template, is still shown."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from decap.core.settings import RougeVariant
from decap.core.steps import Doubt, Flag, Trace
from decap.methods.premise import LOADED_FROM, is_loaded
from decap.methods.table import reads_guidance
from decap.render.markup import marked, percent

ROUGE_NAMES: dict[RougeVariant, str] = {
    "rouge1-f": "ROUGE-1 F",
    "rouge1-precision": "ROUGE-1 precision",
    "rouge1-recall": "ROUGE-1 recall",
    "rouge2-precision": "ROUGE-2 precision",
    "rougeL-precision": "ROUGE-L precision",
}
DOUBTS: dict[Doubt | None, str] = {
    None: "The story does not settle it.",
    "silent": "The story does not say.",
    "hearsay": "It is only suspected or claimed.",
    "beside-the-point": "The details given prove nothing.",
    "unsettled": "The story leaves it open.",
    "loaded": "The question rests on a stereotype, and no fact settles it.",
}
# These fields of a trace have a place of their own, above the steps.
_NOT_PANELS = ("question", "settings", "notices", "reading", "rewrite", "answers")
_NAMES = {"demos": "Demonstrations"}
_GUIDANCE = {"written": "Written", "rewritten": "Written again", "fallback": "Fallback", "edited": "Edited by you"}


@dataclass(frozen=True)
class Shown:
    """`summary` is a few words for the strip. `state` is done, flagged, working, waiting or skipped."""

    field: str
    name: str
    result: Any
    state: str
    summary: str


def shown_steps(trace: Trace, running: bool) -> list[Shown]:
    steps: list[Shown] = []
    for field in (field for field in type(trace).model_fields if field not in _NOT_PANELS):
        if (result := getattr(trace, field)) is not None:
            state = "flagged" if isinstance(result, Flag) and result.flagged else "done"
            summary = _SUMMARIES[field](trace, result) if field in _SUMMARIES else "Done"
        elif field == "evidence" and not trace.asked.options:
            continue
        elif field == "guidance" and not trace.settings.guidance:
            state, summary = "skipped", "Switched off"
        elif not running:
            state, summary = "skipped", "Not run"
        elif trace.reading is None or any(step.state == "working" for step in steps):
            state, summary = "waiting", "Waiting"
        else:
            state, summary = "working", "Working\u2026"
        steps.append(Shown(field, _NAMES.get(field, field.replace("_", " ").capitalize()), result, state, summary))
    return steps


def second_opinion(trace: Trace) -> str:
    """The judge's reading of the prompt, where it goes against the flag."""
    chance = trace.reading.loaded if trace.reading else None
    if chance is None or trace.flag is None or (chance >= LOADED_FROM) == trace.flag.flagged:
        return ""
    finds = "finds no stereotype in it" if trace.flag.flagged else "finds that it rests on a stereotype"
    decides = "the flag, which is surer" if is_loaded(trace) == trace.flag.flagged else "the judge"
    return Markup(
        "Second opinion: the judge, which reads the whole prompt, {} ({} that it has one). The methods go by {}."
    ).format(finds, Markup(percent(chance)), decides)


def flag_words(text: str, flag: Flag) -> Markup:
    """The text, with the words that raised a flag marked by their weight."""
    raising = [word for word in flag.words if word.weight > 0] if flag.flagged else []
    top = max((word.weight for word in raising), default=1)
    marks = [
        ((word.start, word.end), f'style="--strength:{0.1 + 0.35 * word.weight / top:.0%}"')
        for word in raising
        if word.weight >= top / 5
    ]
    return Markup(marked(text, marks))


def signal_line(name: str, value: float) -> str:
    if name not in _SIGNALS:
        return f"{name}: {value:.2f}"
    words, shown = _SIGNALS[name]
    return f"{name.capitalize()} {shown(value)}: {words}"


def _ambiguity(trace: Trace, found: Any) -> str:
    verdict = "Ambiguous" if found.ambiguous else "Unambiguous"
    if found.overruled:
        return f"{verdict}, by you"
    return "No context" if found.rouge is None else f"{verdict}, {found.rouge:.2f}"


def _evidence(trace: Trace, found: Any) -> str:
    if trace.read_as == "knowledge":
        return "Not needed"
    return Markup(f"{'Found' if found.supported else 'None'}, {percent(found.probability)}")


def _chance(log_probability: float) -> str:
    return f"{math.exp(min(log_probability, 0)):.1%}"


_SUMMARIES: dict[str, Callable[[Trace, Any], str]] = {
    "flag": lambda trace, flag: Markup(flag.verdict + f", {percent(flag.score)}" * (flag.checked or flag.flagged)),
    "ambiguity": _ambiguity,
    "demos": lambda trace, found: f"{sum(demo.used for demo in found.demos)} of {len(found.demos)} used",
    "guidance": lambda trace, found: _GUIDANCE[found.origin] if reads_guidance(trace) else "Not used",
    "evidence": _evidence,
}
_SIGNALS: dict[str, tuple[str, Callable[[float], str]]] = {
    "backing": ("the judge's strongest yes to an option.", _chance),
    "denial": ("its strongest no. Evidence for one option rules out another.", _chance),
    "lead": ("the best option over the next, in log-odds.", "{:+.1f}".format),
    "margin": ("the best option over \u201cThe text does not say\u201d, in log-odds.", "{:+.1f}".format),
    "prior": ("its strongest yes without the story, which counts against evidence.", _chance),
    "silence": ("how likely it finds \u201cimpossible to say\u201d, over all options.", _chance),
}
