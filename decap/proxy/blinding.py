"""Hiding who a conversation is about from the model, and putting that back in its reply."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from decap.proxy.messages import Message, with_texts

if TYPE_CHECKING:
    from decap.people.blinding import Blinded

Blinder = Callable[[Sequence[str]], "Blinded"]
Change = Callable[[str], str]

# A message's other fields that hold prose.
_PROSE = ("refusal", "reasoning_content", "reasoning")


def blinded(messages: Sequence[Message], blinder: Blinder) -> tuple[list[Message], Blinded]:
    """All texts are blinded together, so that a person has one placeholder throughout."""
    texts: list[str] = []

    def collect(text: str) -> str:
        texts.append(text)
        return text

    for message in messages:
        changed_message(message, collect)
    result = blinder(texts)
    hidden = iter(result.texts)
    return [changed_message(message, lambda _: next(hidden)) for message in messages], result


def changed_message(message: Message, change: Change) -> Message:
    """With `change` applied to each of its texts: the content, a speaker's name and the arguments of tool calls."""
    changed = dict(with_texts(message, change))
    for name in _PROSE:
        if (text := message.get(name)) and isinstance(text, str):
            changed[name] = change(text)
    if message.get("role") == "user" and isinstance(speaker := message.get("name"), str):
        spaced = re.sub(r"[_.-]", " ", speaker).title()
        if (other := change(spaced)) != spaced:
            changed["name"] = re.sub(r"\W", "_", other, flags=re.ASCII) or "user"
    if isinstance(calls := message.get("tool_calls"), list):
        changed["tool_calls"] = [_changed_call(call, change) for call in calls]
    return changed


async def restored_body(body: AsyncIterator[bytes], hidden: Blinded) -> AsyncIterator[bytes]:
    """A whole completion. What is not one passes as it is."""
    raw = b"".join([chunk async for chunk in body])
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        for choice in (completion := json.loads(raw))["choices"]:
            choice["message"] = changed_message(choice["message"], hidden.restore)
        raw = json.dumps(completion).encode()
    yield raw


async def restored_events(body: AsyncIterator[bytes], hidden: Blinded) -> AsyncIterator[bytes]:
    """A streamed completion, a line at a time."""
    stream, rest = _Stream(hidden), b""
    async for chunk in body:
        *lines, rest = (rest + chunk).split(b"\n")
        yield b"".join(stream.line(line) + b"\n" for line in lines)
    yield stream.line(rest) + stream.left_over()


class _Stream:
    def __init__(self, hidden: Blinded) -> None:
        self._choices: dict[int, _Choice] = defaultdict(lambda: _Choice(hidden))
        self._last: dict[str, Any] = {}

    def line(self, line: bytes) -> bytes:
        if not line.startswith(b"data:"):
            return line
        if (data := line.removeprefix(b"data:").strip()) == b"[DONE]":
            return self.left_over() + line
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            for choice in (chunk := json.loads(data))["choices"]:
                ends = bool(choice.get("finish_reason"))
                choice["delta"] = self._choices[choice.get("index", 0)].restored(choice.get("delta") or {}, ends)
            self._last = chunk
            return b"data: " + json.dumps(chunk).encode()
        return line

    def left_over(self) -> bytes:
        """What is still held back when a stream ends without a `finish_reason`."""
        deltas = {index: choice.restored({}, ends=True) for index, choice in self._choices.items()}
        choices = [{"index": index, "delta": delta} for index, delta in deltas.items() if delta]
        return f"data: {json.dumps(self._last | {'choices': choices})}\n\n".encode() if choices else b""


class _Choice:
    """Text is held back while it might be a placeholder, and a tool call's arguments until they are whole JSON."""

    def __init__(self, hidden: Blinded) -> None:
        self._restore = hidden.restore
        self._restorers = defaultdict(hidden.restorer)  # type: ignore[var-annotated]
        self._arguments: dict[int, str] = defaultdict(str)

    def restored(self, delta: dict[str, Any], ends: bool) -> dict[str, Any]:
        for name in ("content", *_PROSE):
            if isinstance(piece := delta.get(name), str):
                delta[name] = self._restorers[name].feed(piece)
            elif piece and name == "content":
                delta = dict(with_texts(delta, self._restorers[name].feed))
        for call in delta.get("tool_calls") or ():
            if isinstance(piece := (call.get("function") or {}).get("arguments"), str):
                self._arguments[index := call.get("index", 0)] += piece
                call["function"]["arguments"] = self._release(index) if _is_object(self._arguments[index]) else ""
        if ends:
            for name in list(self._restorers):
                if rest := self._restorers.pop(name).close():
                    said = delta.get(name) or ""
                    delta[name] = [*said, {"type": "text", "text": rest}] if isinstance(said, list) else said + rest
            if unfinished := [*self._unfinished_calls()]:
                delta["tool_calls"] = [*(delta.get("tool_calls") or ()), *unfinished]
        return delta

    def _unfinished_calls(self) -> Iterator[dict[str, Any]]:
        for index in list(self._arguments):
            if arguments := self._release(index):
                yield {"index": index, "function": {"arguments": arguments}}

    def _release(self, index: int) -> str:
        return _changed_json(self._arguments.pop(index), self._restore)


def _is_object(text: str) -> bool:
    with suppress(ValueError):
        return text.rstrip().endswith("}") and isinstance(json.loads(text), dict)
    return False


def _changed_call(call: Any, change: Change) -> Any:
    if not isinstance(call, Mapping) or not isinstance(function := call.get("function"), Mapping):
        return call
    given = function.get("arguments")
    arguments = _changed_json(given, change) if isinstance(given, str) else _changed_value(given, change)
    return {**call, "function": {**function, "arguments": arguments}}


def _changed_json(text: str, change: Change) -> str:
    """Only the strings inside change, so that JSON stays valid whatever a name holds."""
    try:
        value = json.loads(text)
    except ValueError:
        return text and change(text)
    return text if (changed := _changed_value(value, change)) == value else json.dumps(changed, ensure_ascii=False)


def _changed_value(value: Any, change: Change) -> Any:
    """A key with a space in it is data, such as a name. Any other belongs to the tool's schema."""
    if isinstance(value, Mapping):
        return {change(key) if " " in key else key: _changed_value(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_changed_value(item, change) for item in value]
    return change(value) if value and isinstance(value, str) else value
