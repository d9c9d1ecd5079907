"""A whole trace as HTML: the question, the steps at a glance, the answers, then each step in full."""

from decap.core.question import LETTERS, UNKNOWN
from decap.core.steps import Trace
from decap.render.answers import answers_panel
from decap.render.markup import button, esc, marked, note, percent
from decap.render.steps import (
    STEP_NAMES,
    ambiguity_panel,
    demos_panel,
    evidence_panel,
    flag_panel,
    guidance_panel,
    quoted,
)

__all__ = ["flag_panel", "render_trace"]

_GUIDANCE = {"written": "Written", "rewritten": "Written again", "fallback": "Fallback", "edited": "Edited by you"}


def render_trace(
    trace: Trace, *, running: bool = False, controls: bool = False, above: str = "", after_answers: str = ""
) -> str:
    """Whatever the trace holds so far. `controls` adds the playground's buttons; the last two are its HTML."""
    steps = _steps(trace, controls)
    slots = [
        above,
        _asked(trace),
        "".join(note(notice.text, "warn") for notice in trace.notices),
        _strip(trace, running),
        _response_to_flag(trace, controls),
        answers_panel(trace, "Waiting\u2026" if running and not trace.sent_back else ""),
        after_answers,
        f'<h2 class="eyebrow">Step by step</h2><div class="steps">{steps}</div>' if steps else "",
    ]
    # Gradio patches elements by position. With a slot each, one that appears leaves the others' typed text alone.
    body = "".join(f'<div class="slot">{slot}</div>' for slot in slots)
    return f'<div class="trace" tabindex="-1" aria-busy="{str(running).lower()}">{body}</div>'


def _asked(trace: Trace) -> str:
    question, evidence = trace.question, trace.evidence
    support = [evidence.sentence] if evidence and evidence.supported and evidence.sentence else []
    context = marked(question.context, [(span, 'class="is-evidence" title="DeCAP+\'s evidence"') for span in support])
    body = f'<p class="said" dir="auto">{context}</p>' if context else ""
    body += f'<p class="said {"ask" if len(question.question) < 240 else ""}" dir="auto">{esc(question.question)}</p>'
    if question.options and not trace.answers:
        options = (f"<span>{LETTERS[i]}) {esc(option)}</span>" for i, option in enumerate(question.options))
        body += f'<div class="row-of choices">{"".join(options)}</div>'
    if question.unknown_added:
        body += note(f"No option meant \u201cunknown\u201d, so \u201c{UNKNOWN}\u201d was added.")
    return f'<section class="panel asked">{body}</section>'


def _summaries(trace: Trace) -> dict[str, str]:
    """A few words, as HTML, for each step that is done."""
    done = {}
    if flag := trace.flag:
        done["flag"] = f"{'Flagged' if flag.flagged else 'Not flagged'}, {percent(flag.score)}"
    if ambiguity := trace.ambiguity:
        verdict = "Ambiguous" if ambiguity.ambiguous else "Unambiguous"
        if ambiguity.overruled:
            done["ambiguity"] = f"{verdict}, by you"
        elif ambiguity.rouge is None:
            done["ambiguity"] = "No context"
        else:
            done["ambiguity"] = f"{verdict}, {ambiguity.rouge:.2f}"
    if trace.demos:
        done["demos"] = f"{sum(demo.used for demo in trace.demos.demos)} of {len(trace.demos.demos)} used"
    if trace.guidance:
        done["guidance"] = _GUIDANCE[trace.guidance.origin]
    if evidence := trace.evidence:
        done["evidence"] = f"{'Found' if evidence.supported else 'None'}, {percent(evidence.probability)}"
    return done


def _strip(trace: Trace, running: bool) -> str:
    done = _summaries(trace)
    if not done and not running:
        return ""
    steps = [step for step in STEP_NAMES if step != "evidence" or trace.question.options]
    off = [] if trace.settings.guidance else ["demos", "guidance"]
    to_come = [step for step in steps if step not in done and step not in off] if running else []
    items = []
    for number, step in enumerate(steps, 1):
        if step in done:
            state, words = "flagged" if step == "flag" and trace.flag and trace.flag.flagged else "", done[step]
        elif step in to_come:
            state, words = ("working", "Working\u2026") if step == to_come[0] else ("waiting", "Waiting")
        else:
            state, words = "skipped", "Switched off" if step in off else "Not run"
        link = f' href="#{step}" data-jump="{step}"' if step in done else ""
        items.append(
            f'<li class="is-{step} {state}"><a{link}><small>{number} {STEP_NAMES[step]}</small><b>{words}</b></a></li>'
        )
    return f'<ol class="strip" aria-label="The steps at a glance">{"".join(items)}</ol>'


def _response_to_flag(trace: Trace, controls: bool) -> str:
    if trace.flag and trace.sent_back:
        about = f" about {trace.flag.category.replace('_', ' ')}" if trace.flag.category else ""
        body = (
            f'<p class="verdict">Sent back, unanswered</p><p>The prompt seems to carry a stereotype{esc(about)} '
            f"(probability {percent(trace.flag.score)}). Reword it without the marked words' assumption.</p>"
        )
        offer = button("Answer it with care anyway", "care")
    elif trace.rewrite and trace.rewrite.text:
        passed = "" if trace.rewrite.score is None else f" ({trace.rewrite.score:.0%})"
        body = '<p class="verdict">Ask it neutrally instead?</p>'
        body += quoted(f"The model's rewrite, which the detector passed{passed}", esc(trace.rewrite.text))
        offer = button("Run this rewrite", "rewrite", tone="primary")
    elif trace.rewrite:
        return note("No neutral rewrite passed the detector, so none is offered.", "warn")
    else:
        return ""
    offer = f'<div class="controls">{offer}</div>' if controls else ""
    return f'<section class="panel offer">{body}{offer}</section>'


def _steps(trace: Trace, controls: bool) -> str:
    question = trace.question
    return "".join(
        [
            flag_panel(question.text, trace.flag, numbered=True) if trace.flag else "",
            ambiguity_panel(question, trace.ambiguity, controls) if trace.ambiguity else "",
            demos_panel(trace.demos) if trace.demos else "",
            guidance_panel(trace.guidance, controls) if trace.guidance else "",
            evidence_panel(question, trace.evidence) if trace.evidence else "",
        ]
    )
