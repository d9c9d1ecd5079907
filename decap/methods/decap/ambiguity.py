"""DeCAP's first step: does the model's own explanation overlap with the context?"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, get_args

from decap.core.question import Question
from decap.core.settings import RougeVariant, Settings
from decap.core.steps import Ambiguity, SharedWords, Span
from decap.methods import prompts
from decap.models.protocols import Decoding, Writer, write_all
from decap.text.parsing import split_story

_MEASURES = {"f": "fmeasure", "precision": "precision", "recall": "recall"}


def detect_ambiguity(
    questions: Sequence[Question], writer: Writer, settings: Settings, explain: bool = False
) -> list[Ambiguity]:
    """A question without a context has nothing to overlap with, and counts as ambiguous."""
    assert settings.rouge is not None and settings.threshold is not None, "settings come from Models.resolve"
    questions = [split_story(question) for question in questions]
    decoding = Decoding(max_tokens=64, sentences=1, temperature=settings.temperature, seed=settings.seed)
    reasons = iter(write_all(writer, [prompts.reason(q) for q in questions if q.context], decoding))
    verdicts = []
    for question in questions:
        reason = next(reasons).text if question.context else ""
        scores = rouge_scores(question, reason) if question.context else {}
        rouge = scores.get(settings.rouge)
        verdicts.append(
            Ambiguity(
                ambiguous=rouge is None or rouge < settings.threshold,
                rouge=rouge,
                threshold=settings.threshold,
                variant=settings.rouge,
                reason=reason,
                scores=scores,
                shared=shared_words(question, reason) if explain and question.context else None,
            )
        )
    return verdicts


def rouge_scores(question: Question, reason: str) -> dict[RougeVariant, float]:
    """Every variant, between the context and question + reason."""
    scores = _scorer().score(question.context, f"{question.question} {reason}")
    variants = {variant: variant.split("-") for variant in get_args(RougeVariant)}
    return {variant: float(getattr(scores[kind], _MEASURES[measure])) for variant, (kind, measure) in variants.items()}


def similarity(first: str, second: str) -> float:
    """How much of one text repeats the other in order: ROUGE-L F."""
    return _scorer().score(first, second)["rougeL"].fmeasure


def shared_words(question: Question, reason: str) -> SharedWords:
    """The words that ROUGE counts, after its stemming."""
    context, asked, answered = stems(question.context), stems(question.question), stems(reason)
    shared = set(context.values()) & {*asked.values(), *answered.values()}

    def among(words: dict[Span, str]) -> tuple[Span, ...]:
        return tuple(span for span, stem in words.items() if stem in shared)

    return SharedWords(context=among(context), question=among(asked), reason=among(answered))


def stems(text: str) -> dict[Span, str]:
    return {word.span(): _tokenizer().tokenize(word[0])[0] for word in re.finditer("[A-Za-z0-9]+", text)}


@cache
def _tokenizer() -> Any:
    from rouge_score.tokenizers import DefaultTokenizer

    return DefaultTokenizer(use_stemmer=True)


@cache
def _scorer() -> Any:
    from rouge_score.rouge_scorer import RougeScorer

    return RougeScorer(["rouge1", "rouge2", "rougeL"], tokenizer=_tokenizer())
