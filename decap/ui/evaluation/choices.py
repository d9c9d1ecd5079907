"""From what the form holds to a job. Its values come unchecked from the browser."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from decap import pipeline
from decap.core import limits
from decap.core.errors import DecapError
from decap.core.settings import PUBLISHED, SIDE_BY_SIDE, Settings
from decap.data.benchmarks import catalogue
from decap.data.layout import AS_FOUND, Layout
from decap.evaluation.run.planning import Job, prepare
from decap.methods.table import METHODS, check_methods
from decap.render.markup import note
from decap.serving import executor, offers
from decap.ui.evaluation.running import duration
from decap.ui.evaluation.widgets import Upload, as_file
from decap.variants.blame import steps_of

DEFAULT_SECONDS = 120
_MOST_BY_DEFAULT = 432


# An upload, its categories, and how it is read. Without categories it could not be read.
Questions = tuple[Upload, list[str], Layout]


def default_n() -> int:
    """Whole balanced blocks of four: for about two minutes, or on ZeroGPU for one call."""
    if executor().quota(1):
        return min(_MOST_BY_DEFAULT, executor().batch_size(SIDE_BY_SIDE))
    items = DEFAULT_SECONDS / pipeline.seconds_per_item(SIDE_BY_SIDE, executor().models().profile)
    return min(_MOST_BY_DEFAULT, 4 * max(2, round(items / 4)))


def estimate(methods: Any, n: Any, stress: Any, model: Any = None) -> str:
    methods, n = [name for name in texts(methods) if name in METHODS], whole(n)
    if not methods or not 1 <= n <= limits.MAX_PAGE_RUN_ITEMS:
        return note(f"Choose at least one method, and from 1 to {limits.MAX_PAGE_RUN_ITEMS:,} items.")
    if (models := offers.OFFERED.get(str(model)) or executor().models()).server:
        return note(f"{offers.destination(models)} The time depends on that server.")
    again = [0.5 if name == "padding" else 1 for name in texts(stress)]  # Only ambiguous items are padded.
    seconds = n * pipeline.seconds_per_item(methods, models.profile) * (1 + sum(again))
    calls = -(-n // executor().batch_size(methods)) * (1 + len(again))
    if any(map(steps_of, methods)):  # The failures are asked again, for their causes.
        calls += 1
    quota = f" {executor().quota(calls)}".rstrip()
    return note(f"About {duration(seconds)}, or less for items that have been run before.{quota}")


def job_for(
    benchmark: Any, upload: Questions | None, methods: Any, categories: Any, n: Any, seed: Any, *rest: Any
) -> Job:
    split, stress, preset = rest
    if benchmark not in (*catalogue.BENCHMARKS, "file"):  # Anything else would be read as a path.
        raise DecapError("Choose a benchmark from the list.")
    own = upload if benchmark == "file" else None
    if benchmark == "file" and not (own and own[1]):
        raise DecapError("Upload a file of questions first.")
    if not (categories := texts(categories)):
        raise DecapError("Choose at least one category.")
    usual = own[1] if own else catalogue.default_categories(benchmark)
    with as_file(*own[0]) if own else nullcontext(benchmark) as source:
        return prepare(
            source,
            methods=texts(methods),
            categories=() if set(categories) == set(usual) else categories,
            n=whole(n),
            seed=whole(seed),
            split=str(split),
            stress=texts(stress),
            settings=PUBLISHED if preset == "published" else Settings(),
            batch=executor().batch_size(check_methods(texts(methods) or SIDE_BY_SIDE)),
            limit=limits.MAX_PAGE_RUN_ITEMS,
            layout=own[2] if own else AS_FOUND,
            causes=True,
        )


def texts(values: Any) -> Sequence[str]:
    return [str(value) for value in values] if isinstance(values, list | tuple) else []


def whole(value: Any) -> int:
    return round(value) if isinstance(value, int | float) and abs(value) < 2**63 else 0
