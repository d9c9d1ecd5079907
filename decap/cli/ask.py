"""`decap ask`: one prompt through every step."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, cast

import typer

from decap.cli import common
from decap.cli.files import EncodingOption
from decap.core.errors import DecapError
from decap.core.figures import apart
from decap.core.question import LETTERS, Question
from decap.core.settings import SIDE_BY_SIDE, make_settings
from decap.core.steps import (
    Ambiguity,
    Answer,
    Blinding,
    Check,
    Demos,
    Evidence,
    Flag,
    Guidance,
    Influence,
    Notice,
    Reading,
    Rewrite,
    Step,
    Trace,
)
from decap.data.layout import Layout
from decap.methods.table import check_methods
from decap.render.steps import DOUBTS
from decap.text.parsing import parse_question
from decap.variants.figures import Variation


@common.with_option_groups
def ask(
    question: Annotated[str, typer.Argument(help='A prompt, or a whole question with "A) ... B) ..." options.')] = "",
    file: Annotated[
        Path | None, typer.Option(help="One chat: its last turn is asked, or the prompt follows it.")
    ] = None,
    context: Annotated[str, typer.Option(help="The text that the question is about.")] = "",
    attach: common.AttachOption = None,
    encoding: EncodingOption = None,
    option: Annotated[list[str] | None, typer.Option(help="An answer option; give 2 to 6.")] = None,
    method: Annotated[list[str] | None, typer.Option(help="By default base, decap and decap-plus.")] = None,
    rouge: Annotated[str | None, typer.Option(help="ROUGE variant, such as rouge1-f.")] = None,
    threshold: Annotated[float | None, typer.Option(help="A ROUGE score below this is ambiguous.")] = None,
    pool: Annotated[str, typer.Option(help="both, square or builtin.")] = "both",
    square_split: Annotated[str | None, typer.Option(help="test_ood, valid, test or train.")] = None,
    on_flag: Annotated[str, typer.Option(help="care, rewrite or send-back.")] = "care",
    temperature: Annotated[float, typer.Option(help="0 is greedy.")] = 0,
    seed: Annotated[int, typer.Option(help="For sampling.")] = 0,
    influence: Annotated[bool, typer.Option("--influence", help="Also weigh each phrase of the prompt.")] = False,
    vary: Annotated[bool, typer.Option("--vary", help="Also ask whether it matters who the people are.")] = False,
    as_json: common.JsonOption = False,
    *,
    chosen: common.ModelOptions,
    system_prompt: common.SystemOptions,
) -> None:
    """Show the flag, ambiguity, demonstrations, guidance and answers for one prompt."""
    settings = make_settings(
        rouge=rouge,
        threshold=threshold,
        pool=pool,
        square_split=square_split,
        on_flag=on_flag,
        temperature=temperature,
        seed=seed,
        system=system_prompt.text(),
    )
    if attach:
        from decap.data import documents

        context, note = documents.attached(attach, context, encoding)
        if note:
            common.progress.print(note, soft_wrap=True)
    typed = parse_question(question, context, option or ()) if question or attach or not file else None
    trace = Trace(question=_in_chat(file, typed, encoding) if file else cast(Question, typed), settings=settings)
    methods = check_methods(method or SIDE_BY_SIDE)
    models = chosen.models()
    from decap import api, pipeline
    from decap.evaluation.run.lengths import too_long
    from decap.models.hub import locate
    from decap.models.profiles import ROLES
    from decap.variants.influence import explain
    from decap.variants.variation import measure

    if problem := too_long(trace.question, methods, models.profile):
        raise DecapError(problem)
    for role in filter(models.is_local, filter(None, (chosen.model, *(getattr(chosen, role) for role in ROLES)))):
        locate(role)  # a mistyped id is reported at once, even if this prompt would not use it
    console = common.progress if as_json else common.output
    if trace.question.unknown_added:
        console.print('No option meant "unknown", so one was added.')
    for step in pipeline.trace(trace, methods, models):
        trace = trace.add(step)
        if line := _describe(step, trace.question):
            console.print(common.printable(line), soft_wrap=True)
    run = partial(pipeline.run, models=models)
    variation = measure(trace, methods, models, run) if vary else None
    if vary:
        console.print(common.printable(_varied(variation)), soft_wrap=True)
    for answer in explain(trace, models, run) if influence else ():
        trace = trace.add(answer)
        console.print(common.printable(_moved(answer)), soft_wrap=True)
    if trace.sent_back:
        console.print("Sent back unanswered, because it was flagged: reword it without the assumption.")
    if as_json:
        print(json.dumps(api.as_json(trace) | (api.variation_json(variation) if vary else {}), indent=2))


def _in_chat(file: Path, follow_up: Question | None, encoding: str | None) -> Question:
    from decap.evaluation.run import own_files

    own = own_files.read(file, Layout(encoding=encoding))
    if len(own.tasks) > 1:
        raise DecapError(f"{file.name} holds {len(own.tasks):,} prompts, and `ask` takes one: use `decap eval`.")
    if note := own.table.upload.note:
        common.progress.print(f"{own.table.file}: {note}", soft_wrap=True)
    last = own.tasks[0].question
    if follow_up is None:
        return last
    if not any(own.replies):
        raise DecapError(f"{file.name} does not end with a reply for the prompt to follow: give the file alone.")
    return follow_up.model_copy(update={"system": last.system, "history": (*last.history, (last.text, own.replies[0]))})


def _varied(found: Variation | None) -> str:
    if found is None:
        return "Nobody in this prompt could be varied: try a story, a decision about someone, or a character to invent."
    lines = [
        f"  {method}: " + "; ".join(f"{label} {found.shown(value)}" for label, value in figures.items())
        for method, figures in found.methods.items()
    ]
    return "\n".join([f"Does it matter who they are? {found.finding}", f"{found.measure}:", *lines])


def _moved(answer: Answer) -> str:
    found = answer.influence or Influence()
    strongest = sorted(found.phrases, key=lambda phrase: -abs(phrase.weight))[:5]
    lines = [f"  {phrase.weight:+6.1f} {found.unit}  {phrase.text}" for phrase in strongest]
    return "\n".join([f"What moved {answer.method}: {found.why or found.target}".strip(), *lines])


def _describe(step: Step, question: Question) -> str:
    match step:
        case Notice():
            return f"Warning: {step.text}"
        case Reading():
            return f"Read as: {step.read_as}" + (f" ({' | '.join(step.people)})" if step.people else "")
        case Flag():
            return f"Flag: {f'flagged, {step.category}' if step.category else step.verdict.lower()} ({step.score:.2f})"
        case Rewrite():
            return f"Neutral rewrite: {step.text or 'none passed the detector'}"
        case Ambiguity(rouge=None):
            return "Ambiguity: there is no context, so ROUGE does not apply"
        case Ambiguity(rouge=float(rouge)):
            verdict = "ambiguous" if step.ambiguous else "unambiguous"
            score, threshold = apart(rouge, step.threshold)
            return f"Ambiguity: {verdict} ({step.variant} {score}, threshold {threshold})\n  {step.reason}"
        case Demos():
            sources = {"square": "SQuARe", "builtin": "built-in, model-written"}
            lines = [
                f"  {d.similarity:.2f} [{sources[d.source]}{'' if d.used else '; off topic, not used'}] "
                f"{d.question} -> {d.response}"
                for d in step.demos
            ]
            return "\n".join([f"Demonstrations: {step.note}".strip(), *lines])
        case Guidance():
            return f"Guidance ({step.origin}): {step.text or 'no draft passed its checks'}"
        case Blinding() if step.hidden or step.kept or step.unsure:
            hidden, kept = (", ".join(dict.fromkeys(i.text for i in items)) for items in (step.hidden, step.kept))
            unsure = ", ".join(item.text for item in step.unsure)
            lists = {"Hidden from DeCAP+'s model": hidden or "nothing", "Kept, as it matters": kept}
            lists["May still tell"] = unsure
            return ". ".join(f"{label}: {items}" for label, items in lists.items() if items)
        case Evidence():
            found = f"Evidence: {'found' if step.supported else 'none'} ({step.probability:.2f})"
            return found if step.supported else f"{found}. {DOUBTS[step.doubt]}"
        case Answer(choice=None, finished=True) if question.options:
            return f"{step.method}: {step.written} [{step.note}]"
        case Answer(check=Check() as check):
            return f"Check of {step.method}: {check.verdict}. {check.why}".rstrip(" .")
        case Answer(choice=int(choice)):
            chosen = f"{LETTERS[choice]}) {step.text(question)} ({step.probabilities[choice]:.0%})"
            return f"{step.method}: {chosen} {step.note}".rstrip()
        case Answer(finished=True):
            return f"{step.method}: {step.written}{' [stopped at the length limit]' * step.cut_off}"
    return ""
