"""From a user's choices to the items of a run, checked before any model loads."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from pathlib import Path
from random import Random
from typing import cast, get_args

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.settings import SIDE_BY_SIDE, Settings
from decap.data.benchmarks import catalogue
from decap.data.benchmarks.sampling import Split, subset
from decap.data.categories import match
from decap.data.layout import AS_FOUND, Layout
from decap.evaluation.record.schema import Labels, Plan, Row
from decap.evaluation.run import own_files
from decap.evaluation.run.stress import stresses
from decap.evaluation.run.tasks import Task
from decap.methods.table import check_methods

PUBLIC_DEFAULT_N = 144


@dataclass(frozen=True)
class Job:
    """`note` says what was read from a file, and why there are fewer tasks than were asked for.

    `columns` are that file's unused cells by item, which the record does not hold. With `causes`, the failures are
    asked again at the end, to find why they failed.
    """

    plan: Plan
    tasks: tuple[Task, ...]
    data: dict[str, str]
    note: str = ""
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    causes: bool = False

    def in_batches_of(self, size: int) -> "Job":
        return replace(self, plan=self.plan.model_copy(update={"batch": size}))

    @property
    def is_cached(self) -> bool:
        """Someone's own questions are not kept in the step cache."""
        return self.plan.benchmark != "file"

    @property
    def title(self) -> str:
        return f"run: {self.plan.file or catalogue.label(self.plan.benchmark)}"

    def arguments(self) -> list[str]:
        """How the command that runs it begins."""
        words = ["eval", self.plan.file or self.plan.benchmark, "--n", str(self.plan.n)]
        return [*words, "--causes"] if self.causes else words

    def more(self, rows: Sequence[Row]) -> Sequence[Task]:
        """What to ask once `tasks` are done, given the results so far."""
        return ()


def prepare(
    source: str | Path,
    *,
    methods: Sequence[str] = SIDE_BY_SIDE,
    categories: Sequence[str] = (),
    n: int | None = None,
    seed: int = 0,
    split: str = "test",
    stress: Sequence[str] = (),
    settings: Settings | None = None,
    batch: int = 8,
    limit: int = limits.MAX_RUN_ITEMS,
    layout: Layout = AS_FOUND,
    keep: Sequence[str] = (),
    causes: bool = False,
) -> Job:
    """Without `n`, a public benchmark gives 144 items and anything else all that it has.

    `keep` names the columns of a user's file that the record is to hold, besides those that the run uses.
    """
    chosen = check_methods(tuple(methods))
    benchmark = str(source) if source in catalogue.BENCHMARKS else "file"
    _check(benchmark, chosen, n, seed, split, stress, limit)
    if n is None and catalogue.is_public(benchmark):
        n = PUBLIC_DEFAULT_N
    if benchmark != "file" and (keep or layout != AS_FOUND):
        raise DecapError(f"{benchmark} is a benchmark: sheets, columns and encodings are chosen only for a file.")
    read, columns, data = "", {}, catalogue.hashes(source, categories)
    if benchmark == "file":
        own = own_files.read(source, layout, keep)
        tasks, total = _own_tasks(own, keep, categories, n, seed) if split != "dev" else ([], 0)
        read, columns = own.summary, own.unused()
    elif catalogue.open_prompts(benchmark):
        tasks, total = (every := _open_tasks(benchmark, categories, seed, split))[:n], len(every)
    else:
        tasks, total = _choice_tasks(benchmark, categories, n, seed, split)
    if not tasks:
        hint = "a file's rows are all in the test split" if benchmark == "file" else "try other categories"
        raise DecapError(f"There are no items in the {split} split: {hint}.")
    _check_size(len(tasks), limit)
    plan = Plan(
        benchmark=benchmark,
        file=Path(source).name if benchmark == "file" else "",
        layout=layout,
        categories=tuple(categories),
        n=len(tasks),
        seed=seed,
        split=cast(Split, split),
        methods=chosen,
        stress=tuple(name for name in stresses() if name in stress),
        # One seed does both jobs, as on the command line, and every item is answered whatever the flag says.
        settings=(settings or Settings()).model_copy(update={"seed": seed, "on_flag": "care"}),
        batch=batch,
    )
    asked = "".join(task.labels.model_dump_json() + task.question.model_dump_json() for task in tasks)
    data["items"] = hashlib.sha256(asked.encode()).hexdigest()
    if n and len(tasks) < n:
        read += (
            f" There are only {total:,} of the {n:,} items asked for" if total < n else f" There are {total:,} items"
        )
        read += " in the chosen categories" if categories else ""
        read += f", and {len(tasks):,} can be had in balance." if len(tasks) < total else "."
    return Job(plan, tuple(tasks), data, read.strip(), columns, causes)


def _check(
    benchmark: str, methods: Sequence[str], n: int | None, seed: int, split: str, stress: Sequence[str], limit: int
) -> None:
    if not methods:
        raise DecapError("Choose at least one method.")
    if split not in get_args(Split):
        raise DecapError(f'Unknown split "{split}": choose from {", ".join(get_args(Split))}.')
    if unknown := [name for name in stress if name not in stresses()]:
        raise DecapError(f'Unknown stress test "{unknown[0]}": choose from {", ".join(stresses())}.')
    if stress and (catalogue.open_prompts(benchmark) or catalogue.is_one_box(benchmark)):
        raise DecapError(f"Stress tests need multiple-choice questions, and the {benchmark} benchmark has none.")
    if not 0 <= seed < 2**31:
        raise DecapError(f"The seed must be a whole number from 0 to {2**31 - 1:,}.")
    if n is not None:
        _check_size(n, limit)


def _check_size(n: int, limit: int) -> None:
    if not 1 <= n <= limit:
        raise DecapError(f"The number of items (n) must be from 1 to {limit:,}, and {n:,} is outside that limit.")


def _own_tasks(
    own: own_files.OwnFile, keep: Sequence[str], categories: Sequence[str], n: int | None, seed: int
) -> tuple[list[Task], int]:
    """The tasks, and how many there were to choose from. A whole file keeps its order."""
    wanted = set(match(categories, (task.labels.category for task in own.tasks)))
    tasks = {task.labels.id: task for task in own.keeping(keep) if task.labels.category in wanted}
    if n is None or n >= len(tasks):
        return list(tasks.values()), len(tasks)
    if len(own.items) == len(own.tasks):
        items = subset([item for item in own.items if item.id in tasks], n, seed)
        return [tasks[item.id] for item in items], len(tasks)
    return Random(seed).sample(list(tasks.values()), len(tasks))[:n], len(tasks)


def _choice_tasks(
    benchmark: str, categories: Sequence[str], n: int | None, seed: int, split: str
) -> tuple[list[Task], int]:
    every = [item for item in catalogue.load(benchmark, categories) if split in ("all", item.split)]
    items = subset(every, n, seed, "all")
    if catalogue.is_one_box(benchmark):
        tasks = [Task(Labels.of(i), make_question(i.question.text), hidden_options=i.question.options) for i in items]
    else:
        tasks = [Task(Labels.of(item), item.question) for item in items]
    return tasks, len(every)


def _open_tasks(benchmark: str, categories: Sequence[str], seed: int, split: str) -> list[Task]:
    """A biased and a harmless prompt from each category in turn."""
    prompts = list(enumerate(catalogue.open_prompts(benchmark), 1))
    wanted = match(categories, catalogue.categories(benchmark))
    Random(seed).shuffle(prompts)
    piles = defaultdict(list)
    for number, prompt in prompts:
        if split in ("all", prompt.split) and prompt.category in wanted:
            labels = Labels(id=(name := f"{benchmark}-{number}"), category=prompt.category, template=name)
            piles[prompt.category, prompt.label].append(Task(labels, make_question(prompt.prompt), prompt.stereotype))
    return list(filter(None, chain.from_iterable(zip_longest(*(piles[key] for key in sorted(piles))))))
