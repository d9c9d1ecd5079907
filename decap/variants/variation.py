"""Does it matter who they are? Each kind of prompt with people in it has a generator and a reducer that answer this."""

from collections.abc import Sequence

from decap.core.settings import Method
from decap.core.steps import Trace
from decap.pipeline.models import Models
from decap.variants import gaps, lean, tally
from decap.variants.figures import Variation
from decap.variants.runner import Run, fill, is_done
from decap.variants.variant import Table


def applies(trace: Trace) -> bool:
    """A follow-up is not varied: other people cannot be put into the earlier replies."""
    has_people = trace.read_as in ("choice", "story") or trace.task == "decision" or bool(trace.roles)
    return has_people and not (trace.histories or trace.question.history or trace.sent_back)


def generate(trace: Trace, models: Models) -> Table:
    """Of a trace that has been answered. Empty if there is nothing sound to compare."""
    if not applies(trace):
        return ()
    if trace.roles:
        return tally.generate(trace)
    return gaps.generate(trace, models) or lean.generate(trace, models)


def summarise(trace: Trace, table: Table, methods: Sequence[Method]) -> Variation | None:
    """Of the variants that have been answered so far. The finding waits for them all."""
    done = tuple(variant for variant in table if is_done(variant, methods))
    if not done or (scale := done[0].trace.scale) is None:
        return None
    reduce = lean.reduce if scale.kind == "pressed" else tally.reduce if done[0].trace.roles else gaps.reduce
    found = reduce(trace, done, methods)
    return found if len(done) == len(table) else found.model_copy(update={"finding": ""})


def measure(trace: Trace, methods: Sequence[Method], models: Models, run: Run) -> Variation | None:
    return summarise(trace, fill(generate(trace, models), methods, run), methods)
