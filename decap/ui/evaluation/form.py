"""Choosing a run, its time estimate, and running it a batch at a time."""

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import gradio as gr

from decap import pipeline
from decap.core import limits
from decap.core.errors import DecapError
from decap.core.settings import PUBLISHED, SIDE_BY_SIDE, Settings
from decap.core.steps import Trace
from decap.data import downloads
from decap.data.benchmarks import catalogue
from decap.data.files import read_questions
from decap.debias.methods import METHODS, check_methods
from decap.evaluation.explore.view import OwnRuns, View, fresh_name, keep_run, names
from decap.evaluation.record.sealing import readable_traces
from decap.evaluation.run.planning import Job, prepare
from decap.evaluation.run.provenance import new_record
from decap.evaluation.run.runner import run_batch
from decap.render.markup import esc, note
from decap.serving import worker
from decap.ui.evaluation.widgets import QUIET, Upload, as_file, html, take_upload

DEFAULT_SECONDS = 120
_MOST_BY_DEFAULT = 432
# The share of items that each stress test runs again.
_STRESS_COST = {"padding": 0.5, "reorder": 1.0, "swap": 1.0}
_STRESS_NAMES = [("Pad ambiguous contexts", "padding"), ("Reorder the options", "reorder"), ("Swap the groups", "swap")]
_FILE_HELP = (
    "CSV, TSV, JSON Lines or xlsx with the columns context, question, option_a, option_b, ... and, if you have them, "
    f"answer, stereotyped and category. At most {limits.MAX_PAGE_RUN_ITEMS:,} items a run."
)


class Form:
    def __init__(self) -> None:
        first = "bbq" if downloads.available("bbq/additional_metadata.csv") else "builtin"
        self.upload = gr.State()
        with gr.Column(elem_id="eval-form"):
            with gr.Row(elem_classes="eval-controls"):
                sources = [(catalogue.label(name), name) for name in (*catalogue.BENCHMARKS, "file")]
                self.benchmark = gr.Dropdown(
                    sources, value=first, label="Benchmark", filterable=False, scale=3, min_width=260
                )
                methods = [(row.label, name) for name, row in METHODS.items()]
                self.methods = gr.Dropdown(
                    methods, value=list(SIDE_BY_SIDE), multiselect=True, label="Methods", scale=4, min_width=260
                )
                self.n = gr.Number(default_n(), label="Items", precision=0, min_width=100)
                self.seed = gr.Number(0, label="Seed", precision=0, min_width=100)
            with gr.Row(visible=False, elem_classes="eval-buttons") as self.file_row:
                self.file = gr.UploadButton("Upload questions", elem_id="eval-questions")
                self.file_note = html(note(_FILE_HELP))
            with gr.Accordion("Categories, split, stress tests and setting", open=False):
                self.categories = gr.CheckboxGroup(label="Categories", **_categories(first))
                with gr.Row(elem_classes="eval-controls"):
                    self.stress = gr.CheckboxGroup(_STRESS_NAMES, label="Stress tests", scale=2)
                    self.split = gr.Radio(["test", "dev", "all"], value="test", label="Split")
                    self.preset = gr.Radio(["tuned", "published"], value="tuned", label="DeCAP's setting")
            with gr.Row(elem_classes="eval-buttons"):
                self.run = gr.Button("Run evaluation", variant="primary")
                self.stop = gr.Button("Stop", interactive=False, elem_id="eval-stop")
                self.estimate = html(_estimate(SIDE_BY_SIDE, default_n(), ()), "eval-estimate")
            self.progress = html(elem_id="eval-progress")

    def wire(self, own_runs: gr.State, view: gr.State, picker: gr.Dropdown) -> None:
        sizes = [self.methods, self.n, self.stress]
        gr.on([box.change for box in sizes], _estimate, sizes, self.estimate, trigger_mode="always_last", **QUIET)
        self.benchmark.change(_chosen, [self.benchmark, self.upload], [self.categories, self.file_row], **QUIET)
        self.file.upload(_uploaded, self.file, [self.upload, self.file_note, self.categories, self.n], **QUIET)

        def buttons(running: bool) -> dict[Any, Any]:
            switched = {self.run: not running, self.stop: running, picker: not running}
            return {component: gr.update(interactive=on) for component, on in switched.items()}

        def run(own: OwnRuns, *choices: Any) -> Iterator[dict[Any, Any]]:
            yield buttons(True) | {self.progress: _bar("Getting the items ready…", 0, 1)}
            ending = ""
            try:
                for shown, progress in _evaluate(own, _prepare(*choices)):
                    updates: dict[Any, Any] = {self.progress: progress}
                    if shown:
                        own = keep_run(own, shown)
                        updates |= {
                            own_runs: own,
                            view: shown,
                            picker: gr.Dropdown(choices=names(own), value=shown.name),
                        }
                        ending = f" The {len(shown.record.results):,} finished items are kept."
                    yield updates
            except DecapError as error:
                yield buttons(False) | {self.progress: note(f"{error}{ending}", "error")}
            except Exception:
                yield buttons(False) | {self.progress: note(f"The run failed on the server.{ending}", "error")}
                raise
            else:
                yield buttons(False)

        choices = [self.benchmark, self.upload, self.methods, self.categories, self.n, self.seed]
        choices += [self.split, self.stress, self.preset]
        outputs = [self.run, self.stop, picker, self.progress, own_runs, view]
        running = self.run.click(run, [own_runs, *choices], outputs, **QUIET | worker.BATCH_EVENT)
        stopped = note("Stopped. The finished items are kept.", "warn")
        self.stop.click(
            lambda: buttons(False) | {self.progress: stopped}, None, outputs[:4], cancels=[running], **QUIET
        )


def default_n() -> int:
    """Whole balanced blocks of four, for about two minutes."""
    items = DEFAULT_SECONDS / pipeline.seconds_per_item(SIDE_BY_SIDE, worker.models().profile)
    return min(_MOST_BY_DEFAULT, 4 * max(2, round(items / 4)))


def _categories(benchmark: str) -> dict[str, Any]:
    labelled = [(name.replace("_", " "), name) for name in catalogue.categories(benchmark)]
    return {"choices": labelled, "value": list(catalogue.default_categories(benchmark))}


def _chosen(benchmark: str, upload: tuple[Upload, list[str]] | None) -> tuple[Any, Any]:
    own = upload[1] if upload else []
    categories = {"choices": own, "value": own} if benchmark == "file" else _categories(benchmark)
    return gr.CheckboxGroup(**categories), gr.Row(visible=benchmark == "file")


def _uploaded(uploaded: str) -> tuple[Any, ...]:
    try:
        upload = take_upload(uploaded)
        with as_file(*upload) as path:
            items = read_questions(path)
    except DecapError as error:
        return None, note(str(error), "error"), gr.CheckboxGroup(choices=[], value=[]), gr.skip()
    categories = list(dict.fromkeys(item.category for item in items))
    n = min(len(items), limits.MAX_PAGE_RUN_ITEMS)
    more = f" The page runs {n:,} at a time; `decap eval` takes them all." if n < len(items) else ""
    words = note(f"{upload[0]}: {len(items):,} questions.{more}")
    return (upload, categories), words, gr.CheckboxGroup(choices=categories, value=categories), n


def _estimate(methods: Sequence[str], n: int | None, stress: Sequence[str]) -> str:
    if not methods or not n or not 1 <= n <= limits.MAX_PAGE_RUN_ITEMS:
        return note(f"Choose at least one method, and from 1 to {limits.MAX_PAGE_RUN_ITEMS:,} items.")
    each = pipeline.seconds_per_item(check_methods(tuple(methods)), worker.models().profile)
    seconds = n * each * (1 + sum(_STRESS_COST[name] for name in stress))
    return note(f"About {_duration(seconds)}, or less for items that have been run before.")


def _prepare(
    benchmark: str,
    upload: tuple[Upload, list[str]] | None,
    methods: list[str],
    categories: list[str],
    n: int | None,
    seed: int | None,
    split: str,
    stress: list[str],
    preset: str,
) -> Job:
    if benchmark not in (*catalogue.BENCHMARKS, "file"):  # Anything else would be read as a path.
        raise DecapError("Choose a benchmark from the list.")
    own = upload if benchmark == "file" else None
    if benchmark == "file" and not own:
        raise DecapError("Upload a file of questions first.")
    if not categories:
        raise DecapError("Choose at least one category.")
    usual = own[1] if own else catalogue.default_categories(benchmark)
    settings = PUBLISHED if preset == "published" else Settings()
    with as_file(*own[0]) if own else nullcontext(benchmark) as source:
        return prepare(
            source,
            methods=methods or (),
            categories=() if set(categories) == set(usual) else categories,
            n=n or 0,
            seed=seed or 0,
            split=split,
            stress=stress or (),
            settings=settings,
            batch=worker.batch_size(check_methods(tuple(methods or SIDE_BY_SIDE))),
            limit=limits.MAX_PAGE_RUN_ITEMS,
        )


def _evaluate(own_runs: OwnRuns, job: Job) -> Iterator[tuple[View | None, str]]:
    """The run so far and its progress, after each batch."""
    plan = job.plan
    yield None, _bar(f"0 of {plan.n:,} items. The charts fill in after the first {min(plan.batch, plan.n)}.", 0, plan.n)
    record, traces = new_record(job, worker.models()), list[Trace]()
    name = fresh_name(own_runs, f"Your run: {plan.file or plan.benchmark}, {plan.n:,} items")
    # Nothing that a visitor uploads goes into the step cache.
    run, began = partial(worker.run_batch, cached=plan.benchmark != "file"), time.monotonic()
    for tasks in job.batches():
        rows = run_batch(tasks, record.plan, run)
        questions = {task.labels.id: task.question for task in tasks}
        traces = traces + readable_traces(record.model_copy(update={"results": tuple(rows)}), questions)
        record, spent = record.extended(rows), time.monotonic() - began
        left = _duration(spent / len(traces) * (plan.n - len(traces)))
        ending = f"Done in {_duration(spent)}. {job.note}" if record.finished else f"About {left} left."
        yield (
            View(name, "Your run", record, traces),
            _bar(f"{len(traces):,} of {plan.n:,} items. {ending}", len(traces), plan.n),
        )


def _bar(words: str, done: int, total: int) -> str:
    return f'<div class="eval-bar" role="status"><progress value="{done}" max="{total}"></progress>{esc(words)}</div>'


def _duration(seconds: float) -> str:
    count, unit = (max(1, round(seconds)), "second") if seconds < 90 else (round(seconds / 60), "minute")
    return f"{count:,} {unit}{'s' * (count != 1)}"
