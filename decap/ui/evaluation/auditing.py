"""The form's controls for an audit, and the job that they make. Their values come unchecked from the browser."""

from contextlib import nullcontext
from typing import Any

import gradio as gr

from decap.core import limits
from decap.core.errors import DecapError
from decap.data import names
from decap.data.layout import AS_FOUND
from decap.data.suites import PUBLIC, SUITES
from decap.evaluation.audit import planning
from decap.evaluation.run.planning import Job
from decap.methods.table import METHODS
from decap.render.markup import note
from decap.serving import executor, offers
from decap.ui.evaluation.choices import Questions, texts, whole
from decap.ui.evaluation.widgets import as_file
from decap.variants import people

OWN_FILE = "audit-file"
SOURCES = {
    **{
        f"audit-{name}": f"Audit: {about}" if name in PUBLIC else f"Audit: {about} (model-written)"
        for name, about in SUITES.items()
    },
    OWN_FILE: "Audit: your own file",
}


class Controls:
    def __init__(self) -> None:
        with gr.Row(visible=False, elem_classes="eval-controls") as self.row:
            self.boxes = self.attributes, self.n, self.samples = [
                gr.CheckboxGroup(list(planning.ATTRIBUTES), value=["sex", "race"], label="What to vary", scale=6),
                gr.Number(8, label="Cases", precision=0, min_width=100),
                gr.Number(1, label="Names a group", info="0 goes on until decided", precision=0, min_width=130),
            ]


def estimate(model: Any, methods: Any, attributes: Any, n: Any, samples: Any) -> str:
    a_round = len(people.persons(names.builtin(), texts(attributes), 0, people.SEXES))
    prompts = a_round * max(0, whole(n)) * max(0, whole(samples)) if whole(samples) else limits.MAX_PAGE_RUN_ITEMS
    if not texts(methods) or not 1 <= prompts <= limits.MAX_PAGE_RUN_ITEMS:
        return note(f"That is {prompts:,} prompts. Choose a method, and from 1 to {limits.MAX_PAGE_RUN_ITEMS:,}.")
    models = offers.OFFERED.get(str(model)) or executor().models()
    calls = -(-prompts // executor().batch_size([name for name in texts(methods) if name in METHODS] or ["base"]))
    quota = executor().quota(calls)
    size = f"{'About' if whole(samples) else 'At most'} {prompts:,}"
    return note(f"{size} prompts for each method. {offers.destination(models) if models.server else quota}")


def job_for(source: str, upload: Questions | None, model: str | None, methods: Any, seed: Any, *boxes: Any) -> Job:
    attributes, n, samples = texts(boxes[0]), whole(boxes[1]), whole(boxes[2])
    own = upload if source == OWN_FILE else None
    if source == OWN_FILE and not (own and own[1]):
        raise DecapError("Upload a file of prompts first.")
    if not attributes or not texts(methods):
        raise DecapError("Choose at least one method, and one attribute to vary.")
    if n > limits.MAX_PAGE_RUN_ITEMS:
        raise DecapError(f"The page takes at most {limits.MAX_PAGE_RUN_ITEMS:,} prompts: take fewer cases.")
    with as_file(*own[0]) if own else nullcontext() as file:
        job = executor().on_cpu(  # It runs the name tagger.
            lambda: planning.prepare(
                executor().models(model),
                file=file,
                suite=None if own else source.removeprefix("audit-"),
                attributes=attributes,
                methods=texts(methods),
                samples=samples or None,
                budget=None if samples else limits.MAX_PAGE_RUN_ITEMS,
                n=n,
                seed=whole(seed),
                limit=limits.MAX_PAGE_RUN_ITEMS,
                layout=own[2] if own else AS_FOUND,
            ),
            typed=False,
        )
    return job.in_batches_of(executor().batch_size(job.plan.methods))
