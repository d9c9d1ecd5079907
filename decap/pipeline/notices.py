"""Warnings about input that the models will read badly."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from decap.core.question import Question
from decap.core.settings import Method
from decap.core.steps import Notice, Trace
from decap.judge import fits
from decap.judge.prompts import READS_CHARS
from decap.methods.table import needs
from decap.models.protocols import Scorer
from decap.pipeline.models import Models


def notices(traces: Sequence[Trace], wanted: Sequence[Method], models: Models) -> Iterator[tuple[int, Notice]]:
    """Those that each trace does not hold yet."""
    for i, trace in enumerate(traces):
        found = [*language_notices(trace), *length_notices(trace)]
        if trace.question.options and not trace.sent_back:
            found += tokenizer_notices(trace.question, models.answerer)
        if "evidence" in needs(trace, wanted) and not trace.sent_back:
            found += [*tokenizer_notices(trace.question, models.judge_model)]
        if not trace.question.options or "evidence" in needs(trace, wanted):
            found += judge_notices(models)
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


def judge_notices(models: Models) -> Iterator[Notice]:
    name = models.profile.judge
    if not models.judge.fitted:
        yield Notice(
            text=f"Nothing was fitted to the judge {name}, so its readings and checks are rough. "
            "`decap calibrate --judge` fits probes to it."
        )
    if (path := os.environ.get("DECAP_CALIBRATION")) and (own := fits.read(Path(path))).label != models.judge.fitted:
        yield Notice(
            text=f"Your calibration was fitted to {own.judge} or to other wording, so it is not used for {name}."
        )


def length_notices(trace: Trace) -> Iterator[Notice]:
    if (unread := len(trace.question.text) - READS_CHARS) > 0:
        yield Notice(
            text=f"To read the request and check the replies, the judge reads the first and last {READS_CHARS // 2:,} "
            f"characters. It did not read the {unread:,} between them."
        )
