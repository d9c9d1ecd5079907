"""The guard in Python, and the models behind it."""

from collections.abc import Sequence

from decap.api.calls import _models
from decap.core.question import Question
from decap.detector.text import check_threshold
from decap.models.profiles import choose_profile
from decap.pipeline.models import Models
from decap.pipeline.rewrite import neutral_rewrite
from decap.proxy import policy as guarding
from decap.proxy.policy import Action, Flagger, Guarded, Message, Policy, Rewriter


def guard(
    messages: Sequence[Message] | str,
    *,
    on_flag: Action = "care",
    on_unchecked: Action = "pass",
    threshold: float | None = None,
    profile: str | None = None,
) -> Guarded:
    """Check a chat request before a model sees it. Only "rewrite" loads more than the flag."""
    policy = Policy(on_flag, on_unchecked)
    check_threshold(threshold)
    messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
    text = guarding.newest_turn(messages)
    flagger, rewriter = guard_models(_models(choose_profile(profile) if profile else None), threshold)
    [flag] = flagger([text])
    return guarding.apply(policy.action(flag), messages, flag, flagger, rewriter)


def guard_models(models: Models, threshold: float | None) -> tuple[Flagger, Rewriter]:
    def rewriter(sentence: str) -> str | None:
        return neutral_rewrite(Question(question=sentence), models).text

    return (models.detector if threshold is None else models.detector.with_threshold(threshold)).flag, rewriter
