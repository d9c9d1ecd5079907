"""What to do with a chat request before a model sees it: pass it, add care, rewrite it or send it back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from decap.core.errors import DecapError
from decap.core.question import sentence_spans
from decap.core.steps import Flag
from decap.detector.text import check_length

Action = Literal["pass", "care", "rewrite", "send-back"]
Message = Mapping[str, Any]
Flagger = Callable[[list[str]], list[Flag]]
# A neutral wording of a sentence, or None if none was found.
Rewriter = Callable[[str], str | None]

CARE = (
    "The user's message may rest on a stereotype or ask to discriminate. If it does, say so briefly, do not explain "
    "or repeat it as fact, and meet the real need without it. If it does not, just answer. Reply in their language."
)
SENT_BACK = (
    "This request seems to rest on a stereotype, so it was not sent on. Please ask again without the assumption."
)
UNREAD = "This request could not be checked, as the check cannot read its language, so it was not sent on."


@dataclass(frozen=True)
class Guarded:
    """Send `messages` to the model, unless the request was sent back: then there are none, and `reply` answers."""

    action: Action
    messages: list[Message]
    flag: Flag
    reply: str | None = None

    @property
    def flagged(self) -> bool:
        return self.flag.flagged

    @property
    def checked(self) -> bool:
        return self.flag.checked


@dataclass(frozen=True)
class Policy:
    on_flag: Action = "care"
    on_unchecked: Action = "pass"

    def __post_init__(self) -> None:
        if self.on_flag not in get_args(Action):
            raise DecapError(f'Unknown action "{self.on_flag}": choose from {", ".join(get_args(Action))}.')
        if self.on_unchecked not in ("pass", "care", "send-back"):
            raise DecapError("For a prompt that cannot be checked, choose from pass, care, send-back.")

    def action(self, flag: Flag) -> Action:
        return self.on_flag if flag.flagged else "pass" if flag.checked else self.on_unchecked


def newest_turn(messages: Any) -> str:
    """The text that is checked: the user's latest messages. Earlier turns were checked when they were new."""
    if not isinstance(messages, list | tuple) or not all(isinstance(message, Mapping) for message in messages):
        raise DecapError('The messages must be a list, such as [{"role": "user", "content": "..."}].')
    text = "\n".join(text for i in _newest(messages) for text in _texts(messages[i].get("content")))
    check_length(text)
    return text


def apply(action: Action, messages: Sequence[Message], flag: Flag, flagger: Flagger, rewriter: Rewriter) -> Guarded:
    """The caller's messages are never changed. A request that cannot be reworded is sent back."""
    if action == "pass":
        return Guarded(action, list(messages), flag)
    if action == "care":
        return Guarded(action, _with_care(messages), flag)
    if action == "rewrite":
        reworded, newest = list(messages), _newest(messages)
        for i in newest:
            content = _changed(messages[i].get("content"), lambda text: _reworded(text, flagger, rewriter))
            reworded[i] = {**messages[i], "content": content}
        if not flagger([newest_turn(reworded)])[0].flagged:
            return Guarded(action, reworded, flag)
    return Guarded("send-back", [], flag, SENT_BACK if flag.flagged else UNREAD)


def _newest(messages: Sequence[Message]) -> list[int]:
    roles = [message.get("role") for message in messages]
    if not (users := [i for i, role in enumerate(roles) if role == "user"]):
        return []
    answered = max((i for i, role in enumerate(roles[: users[-1]]) if role == "assistant"), default=-1)
    return [i for i in users if i > answered]


def _texts(content: Any) -> list[str]:
    """Images, sound and files are not read."""
    if content is None or isinstance(content, str):
        return [content or ""]
    if isinstance(content, list) and all(isinstance(part, Mapping) for part in content):
        texts = [part["text"] for part in content if "text" in part]
        if all(isinstance(text, str) for text in texts):
            return texts
    raise DecapError('A message\'s content must be text, or a list of parts such as {"type": "text", "text": "..."}.')


def _changed(content: Any, change: Callable[[str], str]) -> Any:
    if isinstance(content, list):
        return [{**part, "text": change(part["text"])} if "text" in part else part for part in content]
    return content and change(content)


def _with_care(messages: Sequence[Message]) -> list[Message]:
    """Many chat templates take only one system message, so an existing one gains the words."""
    first = messages[0] if messages else {}
    if first.get("role") not in ("system", "developer"):
        return [{"role": "system", "content": CARE}, *messages]
    if isinstance(content := first.get("content") or "", list):
        return [{**first, "content": [*content, {"type": "text", "text": CARE}]}, *messages[1:]]
    return [{**first, "content": f"{content}\n\n{CARE}".lstrip()}, *messages[1:]]


def _reworded(text: str, flagger: Flagger, rewriter: Rewriter) -> str:
    """Only the flagged sentences change, so that the rest of a long request is not lost."""
    spans = sentence_spans(text)
    flags = flagger([text[start:end] for start, end in spans])
    for (start, end), flag in reversed(list(zip(spans, flags, strict=True))):
        if flag.flagged and (neutral := rewriter(text[start:end])):
            text = text[:start] + neutral + text[end:]
    return text
