"""Warnings about input that the models will read badly."""

import os
from collections.abc import Iterator, Sequence

from decap.core.question import Question
from decap.core.settings import Method
from decap.core.steps import Notice, Trace
from decap.judge.calibration import calibration, heads_in_use
from decap.methods.table import needs
from decap.models.protocols import Scorer
from decap.pipeline.models import Models


def notices(traces: Sequence[Trace], wanted: Sequence[Method], models: Models) -> Iterator[tuple[int, Notice]]:
    """Those that each trace does not hold yet."""
    for i, trace in enumerate(traces):
        found = [*language_notices(trace)]
        if trace.question.options and not trace.sent_back:
            found += tokenizer_notices(trace.question, models.answerer)
        if "evidence" in needs(trace, wanted) and not trace.sent_back:
            found += [*tokenizer_notices(trace.question, models.judge), *calibration_notices(models)]
        yield from ((i, notice) for notice in dict.fromkeys(found) if notice not in trace.notices)


def language_notices(trace: Trace) -> Iterator[Notice]:
    if trace.flag and trace.flag.language not in (None, "en"):
        unread = "" if trace.flag.checked else " The flag cannot read this language."
        yield Notice(text=f"This does not look like English. ROUGE and FLAN-T5 are made for English only.{unread}")


def tokenizer_notices(question: Question, reader: Scorer) -> Iterator[Notice]:
    if lost := reader.unreadable(" ".join([question.text, *question.options])):
        yield Notice(
            text=f"The tokenizer of {reader.fingerprint.partition('@')[0]} cannot read these characters: "
            f"{' '.join(lost)}. It reads accented letters without their accents, and skips the rest."
        )


def calibration_notices(models: Models) -> Iterator[Notice]:
    name = models.judge.fingerprint.partition("@")[0]
    if name == (fitted := calibration().judge):
        return
    if not heads_in_use(name):
        yield Notice(
            text=f"The evidence check was calibrated for {fitted}, not for {name}, so its probability is rough. "
            "`decap calibrate` fits it to another judge."
        )
    elif os.environ.get("DECAP_CALIBRATION"):
        yield Notice(text=f"Your calibration is for {fitted}, so it is not used. Choose that judge with --judge.")
