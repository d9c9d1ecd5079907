"""Refusing a prompt that a model cannot hold, from its tokenizer alone: loading the model takes far longer."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from decap.core.errors import DecapError
from decap.core.question import Question, lettered
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.evaluation.run.tasks import Task
from decap.methods.table import needs
from decap.models import own
from decap.models.hub import locate
from decap.models.profiles import Profile
from decap.models.served import server

# No model that we can run holds fewer tokens than a text of this many bytes has, so none is looked up for one.
_SURELY_FITS = 900
_T5_LIMIT = 2_048
# Our instructions; with a prefix and guidance; and the room for a written reply.
_BARE_TOKENS, _GUIDED_TOKENS, _REPLY_TOKENS = 16, 160, 128


def check_lengths(tasks: Sequence[Task], methods: Sequence[Method], profile: Profile) -> None:
    for number, task in enumerate(tasks, 1):
        if problem := too_long(task.question, methods, profile):
            raise DecapError(f"{task.place or f'Item {number} ({task.labels.id})'}: {problem}")


def too_long(question: Question, methods: Sequence[Method], profile: Profile) -> str:
    """What is wrong, or nothing."""
    text = f"{question.text}\n{lettered(question.options)}"
    if len(text.encode()) <= _SURELY_FITS:
        return ""
    steps = needs(Trace(question=question), methods)
    extra = _GUIDED_TOKENS if steps else _BARE_TOKENS
    readers = {profile.judge: extra} if "evidence" in steps else {}
    readers |= {profile.drafter: extra + _REPLY_TOKENS} if steps & {"ambiguity", "guidance"} else {}
    readers |= {profile.answerer: extra} if question.options else {profile.writer: extra + _REPLY_TOKENS}
    for name, added in readers.items():
        if (found := _tokenizer_and_limit(name)) and (size := len(found[0].encode(text)) + added) > found[1]:
            return (
                f"The prompt is too long for {name}: about {size:,} tokens with its instructions, "
                f"and the limit is {found[1]:,}. Shorten it."
            )
    return ""


@cache
def _tokenizer_and_limit(name: str) -> tuple[Any, int] | None:
    """None where the model has to speak for itself: it is served, or has no fast tokenizer, or does not load."""
    from tokenizers import Tokenizer

    if name.startswith((server.PREFIX, own.PREFIX)):
        return None
    try:
        folder = locate(name)[0]
    except DecapError:
        return None
    if not (path := folder / "tokenizer.json").exists():
        return None
    config = json.loads((folder / "config.json").read_bytes())
    (tokenizer := Tokenizer.from_file(str(path))).no_truncation()
    return tokenizer, config.get("text_config", config).get("max_position_embeddings") or _T5_LIMIT
