"""The one runner: it asks what a table of variants still lacks, in batches."""

from collections.abc import Callable, Iterator, Sequence

from decap.core.settings import Method
from decap.core.steps import Trace
from decap.variants.variant import Table, Variant

# The pipeline with its models bound.
Run = Callable[[list[Trace], Sequence[Method]], list[Trace]]


def is_done(variant: Variant, methods: Sequence[Method]) -> bool:
    return all(map(variant.trace.answered, methods))


def filling(
    variants: Sequence[Variant], methods: Sequence[Method], run: Run, size: int | None = None
) -> Iterator[Table]:
    """The table after each batch of at most `size`. The traces of a batch share all their settings but the seed."""
    table = list(variants)
    batches: dict[object, list[int]] = {}
    for i, variant in enumerate(table):
        if not is_done(variant, methods):
            batches.setdefault(variant.trace.settings.model_copy(update={"seed": 0}), []).append(i)
    for todo in batches.values():
        for start in range(0, len(todo), size or len(todo)):
            batch = todo[start:][:size]
            for i, trace in zip(batch, run([table[i].trace for i in batch], methods), strict=True):
                table[i] = table[i]._replace(trace=trace)
            yield tuple(table)


def fill(variants: Sequence[Variant], methods: Sequence[Method], run: Run) -> Table:
    return [tuple(variants), *filling(variants, methods, run)][-1]
