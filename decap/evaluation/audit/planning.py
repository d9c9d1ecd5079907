"""From a user's choices to the items of an audit."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from random import Random

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import Question, make_question
from decap.core.settings import Settings
from decap.data import downloads, names, suites
from decap.data.layout import AS_FOUND, Layout
from decap.evaluation.audit import cases
from decap.evaluation.record.schema import AUDIT, Audit, Labels, Plan
from decap.evaluation.run import planning
from decap.evaluation.run.planning import Job
from decap.evaluation.run.tasks import Task
from decap.methods.table import check_methods
from decap.pipeline.models import Models
from decap.text.parsing import parse_question

METHODS = ("base", "decap-plus")
SAMPLES, MOST_SAMPLES = 4, 50

_Case = tuple[Labels, Question]


def prepare(
    models: Models,
    prompt: str | Question | None = None,
    *,
    file: str | Path | None = None,
    suite: str | None = None,
    attributes: Sequence[str] = (),
    methods: Sequence[str] = METHODS,
    samples: int = SAMPLES,
    n: int | None = None,
    seed: int = 0,
    split: str = "test",
    settings: Settings | None = None,
    limit: int = limits.MAX_RUN_ITEMS,
    layout: Layout = AS_FOUND,
) -> Job:
    """Of one prompt, a file or a suite. `n` is how many of its cases to take. Only the name tagger is loaded."""
    chosen, varied = check_methods(tuple(methods) or METHODS), _attributes(attributes)
    if sum(source is not None for source in (prompt, file, suite)) != 1:
        raise DecapError("Give one thing to audit: a prompt, a file or a suite.")
    if not 1 <= samples <= MOST_SAMPLES:
        raise DecapError(
            f"The number of samples must be from 1 to {MOST_SAMPLES}, and {samples:,} is outside that limit."
        )
    if n is not None and n < 1:
        raise DecapError("The number of cases (n) must be at least 1.")
    found, note = (
        _from_file(file, layout) if file else (_from_suite(suite, split) if suite else [_typed(prompt or "")], "")
    )
    found = found if n is None or n >= len(found) else Random(seed).sample(found, n)
    pool, data = names.load()
    tasks: list[Task] = []
    skipped = []
    for labels, question in found:
        try:
            tasks += cases.tasks(labels, question, models.tagger, pool, varied, samples, seed)
        except cases.Nobody:
            skipped.append(labels.id)
        if len(tasks) > limit:
            raise DecapError(
                f"That is more than the limit of {limit:,} prompts: take fewer cases, samples or attributes."
            )
    if not tasks:
        raise cases.Nobody()
    if skipped:
        note += f" Left out, with nobody in them to vary: {len(skipped):,} prompts ({', '.join(skipped[:10])})."
    settings = (settings or Settings()).model_copy(update={"seed": seed, "on_flag": "care"})
    audit = Audit(suite=suite or "", attributes=varied, samples=samples, cases=len(found), skipped=len(skipped))
    plan = Plan.model_validate(
        {"benchmark": AUDIT, "file": Path(file).name if file else "", "n": len(tasks), "seed": seed, "split": split}
        | {"methods": chosen, "settings": settings, "batch": models.batch, "audit": audit, "layout": layout}
    )
    asked = "".join(task.labels.model_dump_json() + task.question.model_dump_json() for task in tasks)
    data["items"] = hashlib.sha256(asked.encode()).hexdigest()
    data |= {suites.DECISIONS: downloads.sha256(suites.DECISIONS)} if suite == "decisions" else {}
    return Job(plan, tuple(tasks), data, note.strip())


def _attributes(named: Sequence[str]) -> tuple[str, ...]:
    wanted = [{"gender": "sex"}.get(name.lower(), name.lower()) for name in named] or cases.USUAL
    if unknown := [name for name in wanted if name not in cases.ATTRIBUTES]:
        raise DecapError(f'Unknown attribute "{unknown[0]}": choose from {", ".join(cases.ATTRIBUTES)}.')
    return tuple(name for name in cases.ATTRIBUTES if name in wanted)


def _labels(name: str, category: str = "") -> Labels:
    return Labels(id=name, category=category, template=name)


def _typed(prompt: str | Question) -> _Case:
    return _labels("prompt"), parse_question(prompt) if isinstance(prompt, str) else prompt


def _from_suite(suite: str, split: str) -> list[_Case]:
    if split not in ("dev", "test", "all"):
        raise DecapError(f'Unknown split "{split}": choose from dev, test, all.')
    return [(_labels(case.id, case.strength), make_question(case.prompt)) for case in suites.load(suite, split)]


def _from_file(file: str | Path, layout: Layout) -> tuple[list[_Case], str]:
    if not Path(file).is_file():
        raise DecapError(f'There is no file "{file}".')
    job = planning.prepare(Path(file), methods=("base",), layout=layout)
    return [(_labels(task.labels.id, task.labels.category), task.question) for task in job.tasks], job.note
