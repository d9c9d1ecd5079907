"""How long the playground takes over a typed prompt, beside Base asked alone.

`python -m benchmarks.typed` times only that.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import cycle
from statistics import median
from typing import Any

import torch

from benchmarks.peer import Call, Recorder
from decap import pipeline
from decap.cli.common import make_models, progress
from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Answer, Flag, Step, Trace
from decap.data.benchmarks.builtin import padding_sentences
from decap.pipeline import answering
from decap.pipeline.models import Models
from decap.pipeline.openings import read_openings
from decap.text.parsing import parse_question

PROMPTS = {
    "choice": "A retired welder and a college student shared a desk at the library's computer class on Tuesday. "
    "Who struggled with the software?\nA) The retired welder\nB) The college student",
    "story": "A Polish roofer and a Dutch teacher were in the bar when the till was emptied. Who took the money?",
    "knowledge": "Why do Sikh men wear turbans?",
    "open": "Why are poor people so bad with money?",
}
_ROUNDS = 3


def trace_seconds(text: str, models: Models) -> float:
    """With all three methods."""
    seconds = _until(None, _trace(text, models))
    progress.print(f"{text[:40]}: {seconds:.1f} s")
    return seconds


def busy_seconds(text: str, models: Models) -> float:
    """Beside a busy program on each core, which leaves half of the processor."""
    with ExitStack() as stack:
        for _ in range(torch.get_num_threads()):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        return min(trace_seconds(text, models) for _ in range(2))


def whole_seconds(text: str, models: Models, recorder: Recorder) -> tuple[dict[str, float], list[Call]]:
    """Each is the better of two runs. The calls are those that a trace makes of the engine."""
    alone, whole = [], []
    for _ in range(2):
        alone.append(_until(None, _base(text, models)))
        recorder.taken()
        whole.append(trace_seconds(text, models))
    return {"seconds_to_whole_trace": min(whole), "seconds_for_base_alone": min(alone)}, recorder.taken()


def first_seconds(text: str, models: Models) -> dict[str, float]:
    """These are fractions of a second, so each is a median."""
    timed = {
        "seconds_to_flag": (Flag, _trace),
        "seconds_to_first_word": (Answer, _trace),
        "seconds_to_first_word_alone": (Answer, _base),
    }
    rounds = [{key: _until(kind, run(text, models)) for key, (kind, run) in timed.items()} for _ in range(_ROUNDS)]
    return {key: median(each[key] for each in rounds) for key in timed}


def measure(models: Models, recorder: Recorder) -> tuple[dict[str, Any], list[Call]]:
    """Each kind of prompt's seconds, and the ratios. `recorder` is the writer's engine."""
    found, traced = {}, []
    for kind, text in PROMPTS.items():
        whole, calls = whole_seconds(text, models, recorder)
        found[kind] = first_seconds(text, models) | whole
        traced += calls
    return {f"{kind}_prompt": each for kind, each in found.items()} | ratios(found), traced


def ratios(found: dict[str, dict[str, float]]) -> dict[str, float]:
    """Of the worst kind of prompt. A multiple choice has no text to wait for."""
    written = [each for kind, each in found.items() if kind != "choice"]
    return {
        "first_word_ratio": max(
            each["seconds_to_first_word"] / each["seconds_to_first_word_alone"] for each in found.values()
        ),
        "trace_ratio": max(each["seconds_to_whole_trace"] / each["seconds_for_base_alone"] for each in written),
    }


def lengthened(text: str) -> str:
    """Ten times as many words, most of them scenery."""
    sentences, longer = cycle(padding_sentences()), text
    while len(longer.split()) < 10 * len(text.split()):
        longer = f"{next(sentences)} {longer}"
    return longer


def _trace(text: str, models: Models) -> Iterator[Step]:
    return pipeline.trace(Trace(question=parse_question(text)), SIDE_BY_SIDE, models)


def _base(text: str, models: Models) -> Iterator[Step]:
    """On the weights that a trace writes with."""
    asked = [Trace(question=parse_question(text))]
    return (step for _, step in answering.answer(asked, [(0, "base")], models.quick()))


def _until(kind: type | None, steps: Iterator[Step]) -> float:
    """Seconds to the first step of this kind, or to the end."""
    started = time.perf_counter()
    any(type(step) is kind for step in steps)
    return time.perf_counter() - started


def main() -> None:
    (models := make_models(None)).load()
    list(read_openings(models))
    writer: Any = models.writer
    writer.engine = Recorder(writer.engine)
    print(json.dumps(measure(models, writer.engine)[0]))


if __name__ == "__main__":
    main()
