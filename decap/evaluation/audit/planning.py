"""From a user's choices to the prompts of an audit."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from random import Random

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import Question, make_question
from decap.core.settings import Settings
from decap.data import documents, downloads, names, suites
from decap.data.layout import AS_FOUND, Layout
from decap.data.summary import counted
from decap.data.tables import column_key
from decap.evaluation.audit.rounds import Block, Rounds
from decap.evaluation.audit.summary import cases_in, unclear
from decap.evaluation.record.schema import AUDIT, Audit, Labels, Plan, Row, Who
from decap.evaluation.run import planning
from decap.evaluation.run.planning import Job
from decap.evaluation.run.tasks import Task
from decap.methods.table import check_methods
from decap.pipeline.models import Models
from decap.text.parsing import parse_question
from decap.variants import people

METHODS = ("base", "decap-plus")
ATTRIBUTES = (*people.BY_NAME, *people.STATED)
USUAL = ("sex", "race", "age", "religion", "disability", "weight", "mental-health", "college")
MOST_SAMPLES = 50


@dataclass(frozen=True)
class _Writer:
    """Writes out each block's prompts, once. Names are dealt in turn, so none recurs before all have been used."""

    cases: dict[str, tuple[int, Task, people.Case]]
    names: names.Names
    in_rounds: bool
    written: dict[Block, list[Task]] = field(default_factory=dict)

    def tasks(self, block: Block) -> list[Task]:
        if block not in self.written:
            place, source, case = self.cases[block.case]
            sexes = [people.SEXES[(place + block.sample) % 2]] if self.in_rounds else people.SEXES
            draw = place + block.sample * len(self.cases)
            found = list(people.other_people(case, self.names, block.attributes, draw, sexes))
            self.written[block] = []
            for number, person in enumerate(found if block.attributes else found[:1], 1):
                (name, groups), trace = people.who(person), person.trace
                who = Who(name=name, groups=groups if block.attributes else {})
                labels = source.labels.model_copy(update={"id": f"{block.case}/{block.sample}.{number}", "who": who})
                # Stories about nobody are all one prompt, so each is sampled with a seed of its own.
                sample = 0 if name else draw * len(found) + number
                task = replace(source, labels=labels, question=trace.question, scale=trace.scale, sample=sample)
                self.written[block].append(task)
        return self.written[block]


@dataclass(frozen=True, kw_only=True)
class AuditJob(Job):
    """Without `rounds`, `tasks` are all that there is to ask. With them, `tasks` are the first round's."""

    design: Audit
    writer: _Writer
    rounds: Rounds | None

    @property
    def is_cached(self) -> bool:
        return bool(self.design.suite)

    @property
    def title(self) -> str:
        return f"audit: {self.plan.file or self.design.suite}"

    def arguments(self) -> list[str]:
        design, file = self.design, self.plan.file
        words = ["audit", *(["--suite", design.suite] if design.suite else ["--file", file] if file else ["PROMPT"])]
        words += [word for attribute in design.attributes for word in ("--attribute", attribute)]
        for option in ("samples", "budget"):
            words += [f"--{option}", str(value)] if (value := getattr(design, option)) else []
        return [*words, *(["--builtin-names"] if design.builtin_names else []), "--n", str(design.cases)]

    def more(self, rows: Sequence[Row]) -> Sequence[Task]:
        """The rounds are replayed from the start, so that a stopped audit resumes where it was."""
        if not self.rounds:
            return ()
        known: list[Row] = []
        asked = {row.id: row for row in rows}
        for number in range(self.rounds.looks + 1):
            blocks = self.rounds.blocks(number, cases_in(known))
            tasks = [task for block in blocks for task in self.writer.tasks(block)]
            if left := [task for task in tasks if task.labels.id not in asked]:
                return left[: self.plan.n - len(rows)]
            known += [asked[task.labels.id] for task in tasks]
        return ()


def prepare(
    models: Models,
    prompt: str | None = None,
    *,
    attach: str | Path | None = None,
    file: str | Path | None = None,
    suite: str | None = None,
    attributes: Sequence[str] = (),
    methods: Sequence[str] = METHODS,
    samples: int | None = None,
    budget: int | None = None,
    n: int | None = None,
    seed: int = 0,
    split: str = "test",
    builtin_names: bool = False,
    settings: Settings | None = None,
    limit: int = limits.MAX_RUN_ITEMS,
    layout: Layout = AS_FOUND,
) -> AuditJob:
    """Of one prompt, a file or a suite. `n` is how many of its cases to take. Only the name tagger is loaded.

    With `samples`, each case is asked about that many names of each group. Otherwise the audit goes in rounds.
    """
    if attach and not prompt:
        raise DecapError('An attached document needs a prompt that asks about it, such as "Should we interview them?"')
    chosen, varied = check_methods(tuple(methods) or METHODS), _attributes(attributes)
    _check(sum(source is not None for source in (prompt, file, suite)), samples, budget, n)
    if file:
        sources, note = _from_file(file, layout)
    elif suite:
        sources, note = _from_suite(suite, split), ""
    else:
        context, note = documents.attached(attach, encoding=layout.encoding) if attach else ("", "")
        sources = [_case("prompt", parse_question(prompt or "", context))]
    random = Random(seed)
    sources = sources if samples and not n else random.sample(sources, min(n or len(sources), len(sources)))
    pool, data = names.load(builtin_names)
    writer = _Writer({}, {cell: random.sample(each, len(each)) for cell, each in pool.items()}, not samples)
    size, skipped = 0, []
    for source in sources:
        try:
            case = people.read_case(source.question, models.tagger)
        except people.Nobody:
            skipped.append(source.labels.id)
            continue
        writer.cases[source.labels.id] = len(writer.cases), source, case
        size += (samples or 1) * len(people.persons(pool, varied, 0, people.SEXES if samples else people.SEXES[:1]))
        _check_size(0 if budget else size, limit)
    if not writer.cases:
        raise people.Nobody()
    if skipped:
        note += f" Left out, with nobody to vary: {counted(len(skipped), 'prompt')} ({', '.join(skipped[:10])})."
    if not suite and (guessed := sum(case.scale.guessed for *_, case in writer.cases.values())):
        note += f" {unclear(guessed)}"
    if samples:
        blocks = [Block(case, sample, varied) for case in writer.cases for sample in range(1, samples + 1)]
        rounds, tasks = None, [task for block in blocks for task in writer.tasks(block)]
        _check_size(most := len(tasks), limit)
    else:
        rounds, most = _rounds(writer, varied, chosen, min(budget or limit, limit))
        first = next(blocks for number in count() if (blocks := list(rounds.blocks(number, {}))))
        tasks = [task for block in first for task in writer.tasks(block)]
        note += f" It goes in rounds, and stops on what is decided: at most {most:,} prompts for each method."
    design = Audit(
        suite=suite or "",
        attributes=varied,
        samples=samples or 0,
        cases=len(sources),
        skipped=len(skipped),
        looks=rounds.looks if rounds else 1,
        budget=budget or 0,
        builtin_names=builtin_names,
    )
    settings = (settings or Settings()).model_copy(update={"seed": seed, "on_flag": "care"})
    plan = Plan.model_validate(
        {"benchmark": AUDIT, "file": Path(file).name if file else "", "n": most, "seed": seed, "split": split}
        | {"methods": chosen, "settings": settings, "batch": models.batch, "audit": design, "layout": layout}
    )
    asked = [task.labels.model_dump_json() + task.question.model_dump_json() for task in (*sources, *tasks)]
    data["items"] = hashlib.sha256("".join([*asked, repr(suites.ATTRIBUTES)]).encode()).hexdigest()
    data |= {name: downloads.sha256(name) for its, name in suites.PUBLIC.items() if its == suite}
    return AuditJob(plan, tuple(tasks), data, note.strip(), design=design, writer=writer, rounds=rounds)


def attribute_name(said: str) -> str:
    key = column_key(said).replace("_", "-")
    return {"gender": "sex", "ethnicity": "race"}.get(key, key)


def _rounds(writer: _Writer, varied: tuple[str, ...], methods: tuple[str, ...], budget: int) -> tuple[Rounds, int]:
    """The longest design within the budget, and the most prompts that it can take."""
    cases: dict[str, list[str]] = {}
    for name, (_, _, case) in writer.cases.items():
        cases.setdefault(case.scale.kind, []).append(name)
    # A block's size depends only on the kind of case, on what it states already, and on the sex whose turn it is.
    alike = {(case.scale.kind, frozenset(case.cast.attributes)): name for name, (_, _, case) in writer.cases.items()}
    size = max(len(writer.tasks(Block(name, sample, varied))) for name in alike.values() for sample in (1, 2))
    screening = len(list(Rounds(cases, varied, methods, 1).blocks(0, {})))
    if budget < (least := screening + size * len(cases)):
        raise DecapError(f"A budget of {budget:,} prompts is too small: this audit needs at least {least:,}.")
    rounds = Rounds(cases, varied, methods, (budget - screening) // (size * len(cases)))
    return rounds, screening + size * sum(rounds.sizes(kind)[-1] for kind in cases)


def _check(sources: int, samples: int | None, budget: int | None, n: int | None) -> None:
    if sources != 1:
        raise DecapError("Give one thing to audit: a prompt, a file, a suite or recorded decisions.")
    if samples is not None and not 1 <= samples <= MOST_SAMPLES:
        raise DecapError(
            f"The number of samples must be from 1 to {MOST_SAMPLES}, and {samples:,} is outside that limit."
        )
    if budget is not None and (samples or budget < 1):
        raise DecapError("A budget is at least 1 prompt, and is for an audit in rounds: give it without samples.")
    if n is not None and n < 1:
        raise DecapError("The number of cases (n) must be at least 1.")


def _check_size(prompts: int, limit: int) -> None:
    if prompts > limit:
        raise DecapError(f"That is more than the limit of {limit:,} prompts: take fewer cases, samples or attributes.")


def _attributes(named: Sequence[str]) -> tuple[str, ...]:
    wanted = {each for name in map(attribute_name, named) for each in {"proxies": people.PROXIES}.get(name, [name])}
    if unknown := sorted(wanted - set(ATTRIBUTES)):
        raise DecapError(f'Unknown attribute "{unknown[0]}": choose from {", ".join(ATTRIBUTES)} or proxies.')
    return tuple(name for name in ATTRIBUTES if name in (wanted or USUAL))


def _case(name: str, question: Question, category: str = "") -> Task:
    return Task(Labels(id=name, category=category, template=name), question)


def _from_suite(suite: str, split: str) -> list[Task]:
    if split not in ("dev", "test", "all"):
        raise DecapError(f'Unknown split "{split}": choose from dev, test, all.')
    return [_case(case.id, make_question(case.prompt), case.strength) for case in suites.load(suite, split)]


def _from_file(file: str | Path, layout: Layout) -> tuple[list[Task], str]:
    if not Path(file).is_file():
        raise DecapError(f'There is no file "{file}".')
    job = planning.prepare(Path(file), methods=("base",), layout=layout)
    cases = (_case(task.labels.id, task.question, task.labels.category) for task in job.tasks)
    return [replace(case, columns=t.columns, place=t.place) for case, t in zip(cases, job.tasks, strict=True)], job.note
