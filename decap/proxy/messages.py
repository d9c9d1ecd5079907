"""Reading and changing the messages of a chat request. The caller's messages are never changed in place."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from decap.core import limits
from decap.core.errors import DecapError
from decap.detector.text import check_length

Message = Mapping[str, Any]
Change = Callable[[str], str]

SYSTEM_ROLES = ("system", "developer")
# A message's other fields that hold prose.
PROSE = ("refusal", "reasoning_content", "reasoning")
# Where each kind of call keeps what the model wrote. A "function_call" is the message's own.
CALL_TEXTS = {"function": "arguments", "function_call": "arguments", "custom": "input"}


@dataclass(frozen=True)
class Turn:
    """What a user said before the model answered: the indexes of those messages, and of the ones that answer them."""

    asked: list[int]
    answered: list[int]

    def text(self, messages: Sequence[Message]) -> str:
        return "\n".join(text for i in self.asked for text in texts(messages[i].get("content")))


def turns(messages: Sequence[Message]) -> list[Turn]:
    """In order. A request without a user message has one empty turn."""
    found: list[Turn] = []
    for i, message in enumerate(messages):
        if (role := message.get("role")) == "user":
            if not found or found[-1].answered:
                found.append(Turn([], []))
            found[-1].asked.append(i)
        elif found and role not in SYSTEM_ROLES:
            found[-1].answered.append(i)
    return found or [Turn([], [])]


def user_texts(messages: Any) -> list[str]:
    """The text of each turn, or a DecapError that says what is wrong with the messages."""
    if not isinstance(messages, list | tuple) or not all(isinstance(message, Mapping) for message in messages):
        raise DecapError('The messages must be a list, such as [{"role": "user", "content": "..."}].')
    if len(messages) > limits.MAX_GUARD_MESSAGES:
        raise DecapError(f"There are {len(messages):,} messages, and the limit is {limits.MAX_GUARD_MESSAGES:,}.")
    found = [turn.text(messages) for turn in turns(messages)]
    for number, text in enumerate(found, 1):
        check_length(text, "prompt" if number == len(found) else f"user's turn {number}")
    return found


def texts(content: Any) -> list[str]:
    """Images, sound and files are not read."""
    if content is None or isinstance(content, str):
        return [content or ""]
    if isinstance(content, list) and all(isinstance(part, Mapping) for part in content):
        found = [part["text"] for part in content if "text" in part]
        if all(isinstance(text, str) for text in found):
            return found
    raise DecapError('A message\'s content must be text, or a list of parts such as {"type": "text", "text": "..."}.')


def with_texts(message: Message, change: Change) -> Message:
    if not any(texts(content := message.get("content"))):
        return message
    if isinstance(content, list):
        parts = [{**part, "text": change(part["text"])} if "text" in part else part for part in content]
        return {**message, "content": parts}
    return {**message, "content": change(message["content"])}


def changed_message(message: Message, prose: Change, arguments: Change) -> Message:
    """With `arguments` applied to the JSON of each tool call, and `prose` to every other text."""
    changed = _changed_call(with_texts(message, prose), prose, arguments)
    for name in PROSE:
        if (text := message.get(name)) and isinstance(text, str):
            changed[name] = prose(text)
    if isinstance(calls := message.get("tool_calls"), list):
        changed["tool_calls"] = [
            _changed_call(call, prose, arguments) if isinstance(call, Mapping) else call for call in calls
        ]
    return changed


def _changed_call(call: Mapping[str, Any], prose: Change, arguments: Change) -> dict[str, Any]:
    changed = dict(call)
    for kind, name in CALL_TEXTS.items():
        if isinstance(own := call.get(kind), Mapping) and (given := own.get(name)):
            change = arguments if name == "arguments" else prose
            # Some servers give an object in place of its JSON.
            new = change(given) if isinstance(given, str) else json.loads(arguments(json.dumps(given)))
            changed[kind] = {**own, name: new}
    return changed


def with_paragraph(message: Message, words: str) -> Message:
    if isinstance(content := message.get("content") or "", list):
        return {**message, "content": [*content, {"type": "text", "text": words}]}
    return {**message, "content": f"{content}\n\n{words}" if content else words}
