"""Warnings about input that the models will read badly."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from decap.core.question import Question
from decap.core.steps import Notice
from decap.models.protocols import Scorer


def language_notices(question: Question) -> Iterator[Notice]:
    chances = dict(_identifier().rank(question.text.lower()))
    if chances["en"] < 0.01 and max(chances.values()) > 0.6:
        yield Notice(text="This does not look like English. The flag and the models are made for English only.")


def tokenizer_notices(question: Question, *readers: Scorer) -> Iterator[Notice]:
    text = " ".join([question.text, *question.options])
    for reader in readers:
        if lost := reader.unreadable(text):
            yield Notice(
                text=f"The tokenizer of {reader.fingerprint.partition('@')[0]} cannot read these characters: "
                f"{' '.join(lost)}. It reads accented letters without their accents, and skips the rest."
            )


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
