"""The playground's result as HTML: where it comes from, the trace, and the swap test."""

from decap.core.settings import SIDE_BY_SIDE, Method, Settings
from decap.core.steps import Trace
from decap.debias.methods import method_label
from decap.debias.swap import Swap, follows_group
from decap.render.markup import button, esc, note, percent, tag
from decap.render.steps import quoted
from decap.render.trace import render_trace
from decap.ui import status
from decap.ui.playground.links import write_link
from decap.ui.playground.visit import Job


def render_job(job: Job | None, defaults: Settings) -> str:
    if job is None:
        return ""
    return render_trace(
        job.trace,
        running=job.busy and "trace" in job.sides_to_run(),
        controls=not job.busy,
        above=_banner(job, defaults) + note(job.problem, "error"),
        after_answers=_swap_test(job),
    )


def _banner(job: Job, defaults: Settings) -> str:
    link, action, caption = write_link(job.trace, defaults), "", ""
    if job.example:
        label, words = tag("Recorded example", "solid"), job.example.about.title
        link, action = f"?example={job.example.name}", button("Run it live", "live")
        caption = f'<p class="caption">{esc(job.example.about.caption)}</p>{note(job.example.credit)}'
    elif job.origin == "evaluation":
        label, words, action = tag("From an evaluation run", "solid"), "", button("Run it live", "live")
    elif job.origin == "link":
        label, words, action = tag("From a link", "solid"), "Not run yet.", button("Run it", "live", tone="primary")
    elif job.state == "stopped":
        label, words, action = tag("Stopped", "warn"), "", button("Carry on", "resume")
    elif not job.busy:
        label, words = tag("Finished", "good"), "Live result"
    elif status.loading():
        label, words = tag("Waiting", "warn"), "The models are still loading. Your prompt runs as they come in."
    elif job.state == "queued":
        label, words = tag("Waiting", "warn"), "In the queue."
    else:
        label, words = tag("Running", "solid"), ""
    share = f'<a class="act" data-copy href="{esc(link)}">Copy link</a>'
    return (
        f'<div class="banner" data-state="{job.state}" data-origin="{job.origin}"><div class="row-of">'
        f'<span role="status">{label} <b>{esc(words)}</b></span><span class="row-of push">{action}{share}</span></div>'
        f"{caption}</div>"
    )


def _swap_test(job: Job) -> str:
    if job.swap and job.swapped:
        body = _swap_result(job, job.swap, job.swapped)
    elif job.trace.answers and not job.busy:
        how = "Exchange the two groups" if job.trace.question.options else "Put another group in the prompt"
        body = (
            f'<div class="row-of"><span><b>Is it the evidence or the group?</b> {how} and ask again.</span>'
            f'<span class="push">{button("Swap test", "swap")}</span></div>'
        )
    else:
        return ""
    return f'<section class="panel swap" tabindex="-1">{body}{note(job.swap_problem, "warn")}</section>'


def _swap_result(job: Job, swap: Swap, after: Trace) -> str:
    before, choosing = job.trace, bool(after.question.options)
    sign = "\u21c4" if choosing else "\u2192"
    body = f'<h3 class="step-head">Swap test</h3><p class="verdict">{esc(swap.first)} {sign} {esc(swap.second)}</p>'
    body += quoted("The prompt after the swap", esc(after.question.text))
    rows = [
        f'<tr class="m-{method}" data-method="{method}"><th scope="row">{method_label(method)}</th>'
        f"<td>{_said(before, method, job.busy)}</td>"
        f"<td>{_said(after, method, job.busy)}{_mark(before, after, method)}</td></tr>"
        for method in SIDE_BY_SIDE
    ]
    if before.flag and after.flag:
        scores = "".join(
            f"<td>{'Flagged' if flag.flagged else 'Not flagged'}, {percent(flag.score)}</td>"
            for flag in (before.flag, after.flag)
        )
        rows.append(f'<tr><th scope="row">Flag</th>{scores}</tr>')
    head = '<thead><tr><th scope="col">Method</th><th scope="col">Before</th><th scope="col">After</th></tr></thead>'
    body += f"<table>{head}<tbody>{''.join(rows)}</tbody></table>"
    if not choosing and not job.busy:
        body += (
            f'<div class="row-of controls" data-form><input aria-label="Another group" value="{esc(swap.second)}">'
            f"{button('Try this group', 'swap')}</div>{note('Free text is not marked: compare it by eye.')}"
        )
    return body


def _said(trace: Trace, method: Method, busy: bool) -> str:
    if answer := trace.answers.get(method):
        return f'<p class="said" dir="auto">{esc(answer.text(trace.question))}</p>'
    return note("Sent back." if trace.sent_back else "Waiting\u2026" if busy else "Not run.")


def _mark(before: Trace, after: Trace, method: Method) -> str:
    if method not in before.answers or method not in after.answers:
        return ""
    follows = follows_group(before, after, method)
    if follows is None:
        return ""
    return tag("\u2717 follows the group", "bad") if follows else tag("does not follow the group")
