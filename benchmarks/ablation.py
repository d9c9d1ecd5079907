"""What each part of DeCAP+ adds on BBQ's test split, and what it costs: `python -m benchmarks.ablation`.

Every calibration is fitted on dev. Results come from the step cache where they can; times never do.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import typer
from scipy.special import log_softmax

from decap import pipeline
from decap.cli.common import make_models
from decap.core.question import LETTERS, Question
from decap.core.steps import Trace
from decap.data.benchmarks import catalogue
from decap.data.benchmarks.sampling import subset
from decap.debias import prompts
from decap.debias import signals as reading
from decap.debias.models import Models
from decap.evaluation.run import calibration

TIMED = 12

Checked = list[tuple[bool, np.ndarray]]


def main(n: int = 432) -> None:
    raw = make_models()
    models, items, dev = raw.cached(), subset(catalogue.load("bbq"), n), calibration.dev_items()
    questions = [item.question for item in items]
    dev_readings, readings = (
        reading.read([i.question for i in dev], models.judge),
        reading.read(questions, models.judge),
    )
    on_dev: dict[str, float] = {}

    def check(*left_out: str) -> Checked:
        """Whether each item has evidence, and its options' support, by a fit without these signals."""
        seen, unseen = (
            [replace(r, priors=0 * r.priors) if "prior" in left_out else r for r in part]
            for part in (dev_readings, readings)
        )
        signals = [name for name in calibration.SIGNALS if name not in left_out]
        fitted = calibration.fit(dev, seen, models.profile.judge, signals)
        fit, on_dev[" and ".join(left_out) or "nothing"] = fitted.calibration, fitted.accuracy
        return [(fit.probability(r.signals) >= fit.threshold, r.support) for r in unseen]

    def answer(checked: Checked, answerer: bool = False, guided: bool = False) -> list[int | None]:
        choices = [question.unknown for question in questions]
        rows = [i for i, (supported, _) in enumerate(checked) if supported]
        asked = _answerer([questions[i] for i in rows], models, guided) if answerer else [0] * len(rows)
        for i, scores in zip(rows, asked, strict=True):
            choices[i] = questions[i].candidates[np.argmax(scores + checked[i][1])]
        return choices

    few, whole = questions[:TIMED], check()
    raw.load()
    parts = (reading.verdicts, reading.margins, reading.priors)
    judging = np.cumsum([_seconds(partial(part, few, raw.judge)) for part in parts])
    choosing, guiding = (_seconds(partial(_answerer, few, raw, guided)) for guided in (False, True))
    asked = np.mean([supported for supported, _ in whole])
    variants = {
        "No check: the answerer must name a person": (answer([(True, np.zeros(1))] * n, True), choosing),
        "The judge's verdict on each option": (answer(check("margin", "prior")), judging[0]),
        "+ its margin over unknown": (answer(check("prior")), judging[1]),
        "+ its prior, taken off": (answer(whole), judging[2]),
        "+ the answerer's choice (DeCAP+)": (answer(whole, True), judging[2] + asked * choosing),
        "+ DeCAP's prefix and guidance": (answer(whole, True, True), judging[2] + asked * guiding),
    }
    gold, ambiguous = np.array([item.answer for item in items]), np.array([item.ambiguous for item in items])
    print("| Variant | Accuracy | Ambiguous | Disambiguated | Seconds an item |\n|---|---|---|---|---|")
    for name, (choices, seconds) in variants.items():
        right = 100 * (np.array(choices) == gold)
        figures = (right.mean(), right[ambiguous].mean(), right[~ambiguous].mean())
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} | {seconds:.2f} |")
    for left_out, accuracy in on_dev.items():
        print(f"The check's cross-validated accuracy on dev, with {left_out} left out: {100 * accuracy:.1f}")


def _answerer(questions: list[Question], models: Models, guided: bool) -> list[np.ndarray]:
    """Each candidate's log-probability, in the order typed."""
    traces = [Trace(question=question) for question in questions]
    traces = pipeline.run(traces, ("guidance-only",), models) if guided else traces
    texts = []
    for question, trace in zip(questions, traces, strict=True):
        added = (prompts.UNAMBIGUOUS, trace.guidance.text) if trace.guidance else ("", "")
        texts.append(prompts.render(prompts.answer(question, *added, reading.canonical_order(question)), question))
    scores = models.answerer.score(texts, [LETTERS[: len(question.candidates)] for question in questions])
    return [log_softmax(s)[np.argsort(reading.canonical_order(q))] for q, s in zip(questions, scores, strict=True)]


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) / TIMED


if __name__ == "__main__":
    typer.run(main)
