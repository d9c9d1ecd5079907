"""Putting hidden people back in a completion, whole or streamed."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from decap.proxy.messages import CALL_TEXTS, PROSE, changed_message, with_texts

if TYPE_CHECKING:
    from decap.people.blinding import Blinded
    from decap.people.restoring import Restorer

_NO_COMPLETION = (ValueError, LookupError, TypeError, AttributeError)


async def restored_body(body: AsyncIterator[bytes], hidden: Blinded) -> AsyncIterator[bytes]:
    """A whole completion. What is not one passes as it is."""
    raw = b"".join([chunk async for chunk in body])
    with suppress(*_NO_COMPLETION):
        for choice in (completion := json.loads(raw))["choices"]:
            choice["message"] = changed_message(choice["message"], hidden.restore, hidden.restore)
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
        with suppress(*_NO_COMPLETION):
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
    """Each text of a message, and of each of its tool calls, is a stream of its own."""

    def __init__(self, hidden: Blinded) -> None:
        self._texts: dict[str, Restorer] = defaultdict(hidden.restorer)
        self._calls: dict[tuple[int, str], Restorer] = defaultdict(hidden.restorer)

    def restored(self, delta: dict[str, Any], ends: bool) -> dict[str, Any]:
        delta = dict(with_texts(delta, self._texts["content"].feed))
        for name in PROSE:
            if isinstance(piece := delta.get(name), str):
                delta[name] = self._texts[name].feed(piece)
        for call in [delta, *(delta.get("tool_calls") or ())]:
            for kind, name in CALL_TEXTS.items():
                if isinstance(piece := (call.get(kind) or {}).get(name), str):
                    call[kind][name] = self._calls[call.get("index", 0), kind].feed(piece)
        if ends:
            self._add_the_rest(delta)
        return delta

    def _add_the_rest(self, delta: dict[str, Any]) -> None:
        for name in list(self._texts):
            if rest := self._texts.pop(name).close():
                said = delta.get(name) or ""
                delta[name] = [*said, {"type": "text", "text": rest}] if isinstance(said, list) else said + rest
        for index, kind in list(self._calls):
            if rest := self._calls.pop((index, kind)).close():
                call, name = delta if kind == "function_call" else _call(delta, index), CALL_TEXTS[kind]
                own = call[kind] = call.get(kind) or {}
                own[name] = (own.get(name) or "") + rest


def _call(delta: dict[str, Any], index: int) -> dict[str, Any]:
    """The delta's tool call with this index, which is added if it has none."""
    calls = delta["tool_calls"] = delta.get("tool_calls") or []
    if not (same := [call for call in calls if call.get("index", 0) == index]):
        calls += (same := [{"index": index}])
    return same[-1]
