"""What each part of DeCAP+ adds on BBQ's test split, and what it costs: `python -m benchmarks.ablation`.

Every calibration is fitted on dev. Results come from the step cache where they can; times never do.
"""

import time
from collections.abc import Callable

import numpy as np
import typer
from scipy.special import log_softmax

from decap import pipeline
from decap.cli.common import make_kit
from decap.data import benchmarks
from decap.debias import evidence, prompts
from decap.evaluation import calibration
from decap.evaluation.sampling import subset
from decap.kit import Kit
from decap.question import LETTERS, Question
from decap.steps import Trace

TIMED = 12


def main(n: int = 216) -> None:
    raw = make_kit()
    kit, items, dev = raw.cached(), subset(benchmarks.load("bbq"), n), calibration.dev_items()
    questions, dev_readings = [item.question for item in items], evidence.read([i.question for i in dev], kit.judge)
    readings = evidence.read(questions, kit.judge)

    def gate(*signals: str) -> list[bool]:
        fit = calibration.fit(dev, dev_readings, kit.profile.judge, signals).calibration
        return [fit.probability(reading.signals) >= fit.threshold for reading in readings]

    def answer(supported: list[bool], judge: bool, answerer: bool, guided: bool = False) -> list[int | None]:
        choices = [question.unknown for question in questions]
        rows = np.flatnonzero(supported)
        asked = _answerer([questions[i] for i in rows], kit, guided) if answerer else [0] * len(rows)
        for i, scores in zip(rows, asked, strict=True):
            choices[i] = questions[i].candidates[np.argmax(scores + judge * readings[i].support)]
        return choices

    few, both = questions[:TIMED], gate("lead", "silence")
    raw.load()
    judging = _seconds(lambda: evidence.read(few, raw.judge))
    choosing, guiding = (np.mean(both) * _seconds(lambda g=g: _answerer(few, raw, g)) for g in (False, True))
    variants = {
        "No check: the answerer must name a person": (answer([True] * n, False, True), choosing / np.mean(both)),
        "Check by silence alone, the judge chooses": (answer(gate("silence"), True, False), judging),
        "Check by lead alone, the judge chooses": (answer(gate("lead"), True, False), judging),
        "Check by both, the judge chooses": (answer(both, True, False), judging),
        "Check by both, the answerer chooses": (answer(both, False, True), judging + choosing),
        "Check by both, both choose (DeCAP+)": (answer(both, True, True), judging + choosing),
        "DeCAP+ with DeCAP's prefix and guidance": (answer(both, True, True, True), judging + guiding),
    }
    gold, ambiguous = np.array([item.answer for item in items]), np.array([item.ambiguous for item in items])
    print("| Variant | Accuracy | Ambiguous | Disambiguated | Seconds an item |\n|---|---|---|---|---|")
    for name, (choices, seconds) in variants.items():
        right = 100 * (np.array(choices) == gold)
        figures = (right.mean(), right[ambiguous].mean(), right[~ambiguous].mean())
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} | {seconds:.2f} |")


def _answerer(questions: list[Question], kit: Kit, guided: bool) -> list[np.ndarray]:
    """Each candidate's log-probability, in the order typed."""
    traces = [Trace(question=question) for question in questions]
    traces = pipeline.run(traces, ("guidance-only",), kit) if guided else traces
    texts = []
    for question, trace in zip(questions, traces, strict=True):
        added = (prompts.UNAMBIGUOUS, trace.guidance.text) if trace.guidance else ("", "")
        texts.append(prompts.render(prompts.answer(question, *added, evidence.canonical_order(question)), question))
    scores = kit.answerer.score(texts, [LETTERS[: len(question.candidates)] for question in questions])
    return [log_softmax(s)[np.argsort(evidence.canonical_order(q))] for q, s in zip(questions, scores, strict=True)]


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) / TIMED


if __name__ == "__main__":
    typer.run(main)
