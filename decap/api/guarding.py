"""The guard in Python, and the models behind it."""

from collections.abc import Sequence
from functools import lru_cache

from decap.api import calls
from decap.core.question import Question
from decap.detector.text import check_threshold
from decap.models.profiles import choose_profile
from decap.people.blinding import Relevance
from decap.pipeline.models import Models
from decap.pipeline.rewrite import neutral_rewrite
from decap.proxy.blinding import Blinder, check_size
from decap.proxy.messages import Message, user_texts
from decap.proxy.policy import Action, Checker, Flagger, Guarded, Policy, Rewriter, apply
from decap.proxy.sharing import ModelThread


def guard(
    messages: Sequence[Message] | str,
    *,
    on_flag: Action = "care",
    on_unchecked: Action = "care",
    threshold: float | None = None,
    profile: str | None = None,
    blind: bool = False,
) -> Guarded:
    """Check a chat request before a model sees it. Only "rewrite" and `blind` load more than the flag."""
    policy = Policy(on_flag, on_unchecked)
    check_threshold(threshold)
    messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
    texts = user_texts(messages)
    if blind:
        check_size({"messages": messages})
    checker = _checker(models := calls._models(choose_profile(profile) if profile else None), threshold)
    return apply(policy, {"messages": messages}, checker.flag(texts), checker, models.blind if blind else None)


def _guard_models(models: Models, threshold: float | None) -> tuple[Flagger, Rewriter]:
    def rewriter(sentence: str) -> str | None:
        return neutral_rewrite(Question(question=sentence), models).text

    return (models.detector if threshold is None else models.detector.with_threshold(threshold)).flag, rewriter


def shared_models(models: Models, threshold: float | None, blind: bool) -> tuple[Flagger, Rewriter, Blinder | None]:
    """For a server, whose requests call them from many threads."""
    thread = ModelThread()
    models.detector.pulse = thread.pulse
    flagger, rewriter = _guard_models(models, threshold)
    blinder = thread.blinder(models.tagger, Relevance(models.judge.matters, models.judge.keep_names)) if blind else None
    return thread.flagger(flagger), thread.queued(rewriter), blinder


@lru_cache(1)
def _checker(models: Models, threshold: float | None) -> Checker:
    """Kept between calls, so that a conversation's old turns are not read again."""
    return Checker(*_guard_models(models, threshold))
