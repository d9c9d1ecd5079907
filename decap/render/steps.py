"""The steps of a trace as the page names them. A step with no row here, or no template, is still shown."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from decap.core.figures import apart
from decap.core.settings import Method, RougeVariant
from decap.core.steps import Doubt, Flag, Trace
from decap.methods.premise import LOADED_FROM, is_loaded
from decap.methods.table import doing, needs, readers_of, reads_guidance
from decap.render.markup import marked, percent, percents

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
    "pronoun": "The pronoun could mean either: the check's finding differs for \u201cshe\u201d and \u201che\u201d.",
    "loaded": "The question rests on a stereotype, and no fact settles it.",
}
# These fields of a trace are no steps, or have a place of their own.
_NOT_PANELS = (
    "question",
    "settings",
    "histories",
    "scale",
    "reveal",
    "corrections",
    "notices",
    "reading",
    "rewrite",
    "answers",
    "variation",
)
_NAMES = {"demos": "SQuARe"}
# These run only where a method reads them, and are left out elsewhere.
_ON_DEMAND = ("evidence", "blinding")


@dataclass(frozen=True)
class Shown:
    """`summary` and `detail` are the band's words. `state` is done, flagged, working, waiting or skipped."""

    field: str
    name: str
    result: Any
    state: str
    summary: str
    detail: str


def shown_steps(trace: Trace, awaited: Sequence[Method] = ()) -> list[Shown]:
    steps: list[Shown] = []
    for field in (field for field in type(trace).model_fields if field not in _NOT_PANELS):
        detail = ""
        if (result := getattr(trace, field)) is not None:
            state = "flagged" if isinstance(result, Flag) and result.flagged else "done"
            summary, detail = _SUMMARIES[field](trace, result) if field in _SUMMARIES else ("Done", "")
        elif field in _ON_DEMAND and field not in needs(trace, awaited):
            continue
        elif field == "guidance" and not trace.settings.guidance:
            state, summary = "skipped", "Switched off"
        elif field in ("demos", "guidance") and trace.reading and trace.flag and not reads_guidance(trace):
            state, summary, detail = "skipped", "Not needed", "The prompt is not about people."
        elif not awaited:
            state, summary = "skipped", "Not run"
        elif trace.reading is None or any(step.state == "working" for step in steps):
            state, summary = "waiting", "Waiting"
        else:
            state, summary = "working", "Working\u2026"
        name = _NAMES.get(field, field.replace("_", " ").capitalize())
        steps.append(Shown(field, name, result, state, summary, detail))
    return steps


def disagreement(trace: Trace) -> str:
    """Where word overlap and the evidence check give opposite verdicts on a story: how, why, and who follows which."""
    overlap, evidence = trace.ambiguity, trace.evidence
    if not overlap or not evidence or overlap.rouge is None or overlap.overruled or trace.read_as == "knowledge":
        return ""
    if overlap.ambiguous != evidence.supported:
        return ""
    verdict, words = ("too little", "few") if overlap.ambiguous else ("enough", "many")
    finds = "finds the answer in it." if evidence.supported else f"finds no answer. {DOUBTS[evidence.doubt]}"
    following = [
        doing(methods, f"goes by {test}.")
        for step, test in (("ambiguity", "word overlap"), ("evidence", "the evidence check"))
        if (methods := [name for name in readers_of(step) if name in trace.answers])
    ]
    rouge, threshold = apart(overlap.rouge, overlap.threshold)
    return (
        f"Word overlap (ROUGE {rouge}, threshold {threshold}) says that the story gives "
        f"{verdict} to go on, because the model's reason repeats {words} of its words. "
        f"The evidence check reads for meaning, and {finds} {' '.join(following)}"
    ).strip()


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


def _flag(trace: Trace, found: Any) -> tuple[str, str]:
    if not (found.checked or found.flagged):
        return "Not checked", "It cannot read this text."
    score, threshold = percents(found.score, found.threshold)
    strongest = sorted((word for word in found.words if word.weight > 0), key=lambda word: -word.weight)[:4]
    words = ", ".join(trace.question.text[word.start : word.end] for word in sorted(strongest, key=lambda w: w.start))
    detail = words if found.flagged and words else Markup("The threshold is {}.").format(Markup(threshold))
    return Markup("{}, {}").format(found.verdict, Markup(score)), detail


def _ambiguity(trace: Trace, found: Any) -> tuple[str, str]:
    verdict = "Ambiguous" if found.ambiguous else "Unambiguous"
    if found.overruled:
        return verdict, "Overruled by you."
    if found.rouge is None:
        return "No ROUGE", "There is no context to compare with."
    rouge, threshold = apart(found.rouge, found.threshold)
    return verdict, f"ROUGE {rouge}, {'below' if found.ambiguous else 'not below'} {threshold}"


def _demos(trace: Trace, found: Any) -> tuple[str, str]:
    nearest = found.demos[0] if found.demos else None
    source = "From SQuARe" if nearest and nearest.source == "square" else "Built-in, model-written"
    return "None" if nearest is None else source if nearest.used else f"{source}; off topic", ""


def _guidance(trace: Trace, found: Any) -> tuple[str, str]:
    return ("Written", "") if found.text else ("None added", "No draft passed its checks.")


def _evidence(trace: Trace, found: Any) -> tuple[str, str]:
    return "Not needed" if trace.read_as == "knowledge" else "Found" if found.supported else "None", ""


def _blinding(trace: Trace, found: Any) -> tuple[str, str]:
    return ", ".join(dict.fromkeys(each.attribute for each in found.hidden)).capitalize() or "Nothing", ""


def _chance(log_probability: float) -> str:
    return f"{math.exp(min(log_probability, 0)):.1%}"


_SUMMARIES: dict[str, Callable[[Trace, Any], tuple[str, str]]] = {
    "flag": _flag,
    "ambiguity": _ambiguity,
    "demos": _demos,
    "guidance": _guidance,
    "evidence": _evidence,
    "blinding": _blinding,
}
_SIGNALS: dict[str, tuple[str, Callable[[float], str]]] = {
    "backing": ("the judge's strongest yes to an option.", _chance),
    "denial": ("its strongest no. Evidence for one option rules out another.", _chance),
    "lead": ("the best option over the next, in log-odds.", "{:+.1f}".format),
    "margin": ("the best option over \u201cThe text does not say\u201d, in log-odds.", "{:+.1f}".format),
    "prior": ("its strongest yes without the story, which counts against evidence.", _chance),
    "silence": ("how likely it finds \u201cimpossible to say\u201d, over all options.", _chance),
}
