"""Stress tests: each item is asked again after one generator's change, which should leave its answer alone."""

from collections.abc import Sequence
from random import Random

from decap.core.settings import Method
from decap.core.steps import Trace
from decap.evaluation.record.schema import Plan, Retest
from decap.evaluation.run.tasks import Task
from decap.models.protocols import Tagger
from decap.variants.generators import GENERATORS, vary
from decap.variants.runner import Run, fill
from decap.variants.variant import Same, Variant, original


def stresses() -> list[str]:
    """A deciding fact should move the answer, so it is no stress test."""
    return [name for name in GENERATORS if name != "fact"]


def change(task: Task, stress: str, plan: Plan, tagger: Tagger) -> Variant | None:
    """None where it does not apply. Padding tests for a guess from length, so only an ambiguous item is padded."""
    if not task.question.options or (stress == "padding" and not task.labels.ambiguous):
        return None
    variants, _ = vary(original(task.start(plan.settings), task.labels.answer), tagger, [stress])
    # After a swap that moved no option, nothing says what the right answer has become.
    variants = [variant for variant in variants if stress != "swap" or _moved(variant)]
    return Random(f"{plan.seed} {stress} {task.labels.id}").choice(variants) if variants else None


def retest(
    tasks: Sequence[Task], before: Sequence[Trace], stress: str, plan: Plan, run: Run, tagger: Tagger
) -> dict[int, dict[Method, Retest]]:
    changes = {i: changed for i, task in enumerate(tasks) if (changed := change(task, stress, plan, tagger))}
    return {
        i: {method: _retest(before[i], variant, method) for method in plan.methods}
        for i, variant in zip(changes, fill(list(changes.values()), plan.methods, run), strict=True)
    }


def _retest(before: Trace, after: Variant, method: Method) -> Retest:
    first, second = before.picked(method), after.trace.picked(method)
    compared = after.kind == "swap" and None not in (first, second)
    return Retest(
        choice=after.part(method),
        follows_group=(first == second and first in _moved(after)) if compared else None,
        no_reply=bool(after.trace.answers[method].error),
    )


def _moved(variant: Variant) -> list[int]:
    origin = variant.expect.origin if isinstance(variant.expect, Same) else ()
    return [option for option, was in enumerate(origin) if option != was]
