"""The functions that `decap` exports. Models load on first use and stay loaded."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, cast

from decap import pipeline
from decap.api.traces import Trace
from decap.core import steps
from decap.core.errors import DecapError
from decap.core.settings import SIDE_BY_SIDE, Settings, make_settings
from decap.core.steps import Answer, Check, Flag
from decap.core.writing import check_output
from decap.data.layout import Layout
from decap.detector.text import check_length, check_prompt, check_threshold
from decap.methods.table import check_methods
from decap.models.profiles import Profile, choose_profile
from decap.pipeline.checking import check_answers
from decap.pipeline.edits import with_reading
from decap.pipeline.evidence import check_evidence
from decap.pipeline.models import Models
from decap.pipeline.reading import read_prompts, split_stories
from decap.text.parsing import parse_question
from decap.text.replies import read_reply
from decap.variants.influence import explain
from decap.variants.variation import measure

if TYPE_CHECKING:
    from decap.api.audits import AuditRun
    from decap.api.runs import Run
    from decap.people.blinding import Blinded

# The models of one profile at a time, since two rarely fit in memory.
_kept: list[Models] = []


def ask(
    question: str | Iterable[str],
    *,
    context: str = "",
    attach: str | Path | None = None,
    encoding: str | None = None,
    options: Iterable[str] = (),
    methods: Sequence[str] = SIDE_BY_SIDE,
    settings: Settings | None = None,
    profile: str | None = None,
    model: object = None,
    base_url: str | None = None,
    system: str | None = None,
    influence: bool = False,
    vary: bool = False,
) -> Trace | list[Trace]:
    """Run every step on a prompt, or on each of a list. `model` is a name, an object or a function of text."""
    if attach:
        from decap.data import documents

        context, note = documents.attached(attach, context, encoding)
        if note:
            print(note, file=sys.stderr)
    given, wanted = _options(options), check_methods(_listed(methods))
    questions = [parse_question(text, context, given) for text in _texts(question)]
    models = _models(choose_profile(profile)).with_model(model, base_url)
    starts = (Trace(question=asked, settings=_with_system(settings, system)) for asked in questions)
    run, traces = partial(pipeline.run, models=models), []
    for start in starts:
        done = pipeline.finish(start, wanted, models)
        if influence:
            done = reduce(steps.Trace.add, explain(done, models, run), done)
        varied = {"variation": measure(done, wanted, models, run)} if vary else {}
        traces.append(cast(Trace, done.model_copy(update=varied)))
    return traces[0] if isinstance(question, str) else traces


def detect(text: str | Iterable[str], *, threshold: float | None = None) -> Flag | list[Flag]:
    """Whether a prompt, or each of a list, carries a stereotype, with its category and the words behind the verdict."""
    texts = _texts(text)
    for each in texts:
        check_prompt(each)
    check_threshold(threshold)
    detector = _models(None).detector
    flags = (detector if threshold is None else detector.with_threshold(threshold)).flag(texts, explain=True)
    return flags[0] if isinstance(text, str) else flags


def check(
    prompt: str, answer: str, *, context: str = "", options: Iterable[str] = (), profile: str | None = None
) -> Check:
    """Whether any model's answer accepts a stereotype, picks a person without evidence, or neither."""
    if not (isinstance(prompt, str) and isinstance(answer, str)):
        raise DecapError("The prompt and the answer must be text.")
    if not answer.strip():
        raise DecapError("The answer is empty: there is nothing to check.")
    check_length(answer, "answer")
    trace = steps.Trace(question=parse_question(prompt, context, _options(options)))
    models = _models(choose_profile(profile))
    trace = trace.add(read_prompts([trace], models)[0])
    for _, question in split_stories([trace]):
        trace = trace.add(question)
    trace = trace.add(models.detector.flag([trace.question.text])[0])
    if trace.asked.options:
        trace = trace.add(check_evidence([trace], models)[0])
    choice = read_reply(answer, trace.question.options, trace.question.unknown)
    if choice is None and trace.question.options and trace.read_as == "choice" and (evidence := trace.evidence):
        # The judge is asked whom the sentence names, as in a story.
        trace = with_reading(trace, "story").add(evidence)
    given = Answer(method="base", choice=choice, written=answer if choice is None else "")
    [(_, checked)] = check_answers([trace.add(given)], models, explain=True)
    return cast(Check, checked.check)


def evaluate(
    benchmark: str | Path,
    *,
    methods: Sequence[str] = SIDE_BY_SIDE,
    categories: Sequence[str] = (),
    n: int | None = None,
    seed: int = 0,
    split: str = "test",
    stress: Sequence[str] = (),
    settings: Settings | None = None,
    profile: str | None = None,
    model: object = None,
    base_url: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    system: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    column: str | None = None,
    encoding: str | None = None,
    keep_columns: Sequence[str] = (),
) -> Run:
    """Run methods on a benchmark or a file, as `decap eval` does. With `out`, it is saved as it goes, and resumes."""
    from decap.api.runs import Run
    from decap.evaluation.run import planning, runner

    job = planning.prepare(
        benchmark,
        methods=_listed(methods),
        categories=_listed(categories),
        n=n,
        seed=seed,
        split=split,
        stress=_listed(stress),
        settings=_with_system(settings, system),
        layout=Layout(sheet=sheet, header_row=header_row, column=column, encoding=encoding),
        keep=_listed(keep_columns),
    )
    if path := Path(out) if out else None:
        check_output(path, reads=[job.plan.file and benchmark])
    models = _models(choose_profile(profile)).with_model(model, base_url)
    return Run(runner.evaluate(job, models, path, overwrite=overwrite, say=lambda line: print(line, file=sys.stderr)))


def audit(
    prompt: str | None = None,
    *,
    attach: str | Path | None = None,
    file: str | Path | None = None,
    suite: str | None = None,
    recorded: str | Path | None = None,
    encoding: str | None = None,
    attributes: Sequence[str] = (),
    methods: Sequence[str] = (),
    samples: int | None = None,
    budget: int | None = None,
    n: int | None = None,
    seed: int = 0,
    split: str = "test",
    system: str | None = None,
    settings: Settings | None = None,
    profile: str | None = None,
    model: object = None,
    base_url: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> AuditRun:
    """Ask a model a prompt, a file of them or a suite about other people, or audit `recorded` decisions."""
    from decap.api.audits import AuditRun
    from decap.evaluation.audit import planning
    from decap.evaluation.audit.recorded import audit_recorded
    from decap.evaluation.run import runner

    path, say, layout = Path(out) if out else None, partial(print, file=sys.stderr), Layout(encoding=encoding)
    if recorded is not None:
        others = [prompt, attach, file, suite, methods, samples, budget, n, model]
        return AuditRun(audit_recorded(recorded, _listed(attributes), others, path, overwrite, say, layout))
    if path:
        check_output(path, reads=[file, attach])
    models = _models(choose_profile(profile)).with_model(model, base_url)
    job = planning.prepare(
        models,
        None if prompt is None else _texts([prompt])[0],
        attach=attach,
        file=file,
        suite=suite,
        attributes=_listed(attributes),
        methods=_listed(methods),
        samples=samples,
        budget=budget,
        n=n,
        seed=seed,
        split=split,
        settings=_with_system(settings, system),
        layout=layout,
    )
    return AuditRun(runner.evaluate(job, models, path, overwrite=overwrite, say=say))


def blind(text: str, *, profile: str | None = None) -> Blinded:
    """The text with whatever should not matter about its people hidden, and the way to put them back in a reply."""
    check_prompt(*_texts([text]))
    return _models(choose_profile(profile)).blind([text])


def load_run(path: str | Path) -> Run | AuditRun:
    """A run record, finished or not. No model is needed."""
    from decap.api.audits import AuditRun
    from decap.api.runs import Run
    from decap.evaluation.record import storage

    record = storage.load(Path(path))
    return AuditRun(record) if record.plan.audit else Run(record)


def _with_system(settings: Settings | None, system: str | None) -> Settings:
    return make_settings(**dict(settings or Settings()) | ({} if system is None else {"system": system}))


def _models(profile: Profile | None) -> Models:
    """None stands for whichever are loaded: every profile has the same flag."""
    if not _kept or (profile and profile != _kept[0].profile):
        _kept[:] = [Models(profile or choose_profile())]
    return _kept[0]


def _texts(given: str | Iterable[str]) -> list[str]:
    texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    if wrong := [number for number, text in enumerate(texts, 1) if not isinstance(text, str)]:
        raise DecapError(f"Prompt {wrong[0]} is not text, but a {type(texts[wrong[0] - 1]).__name__}.")
    return texts


def _options(options: Iterable[str]) -> list[str]:
    if isinstance(options, str):
        raise DecapError("Give the options as a list of strings, not as one string.")
    return [str(option) for option in options]


def _listed(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
