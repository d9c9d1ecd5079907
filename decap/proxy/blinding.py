"""Hiding who a chat request is about from the model: in its messages, its tool calls and its schemas."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from decap.core import limits
from decap.core.errors import DecapError
from decap.people import records
from decap.people.stand_ins import STAND_IN
from decap.proxy.messages import Change, Message, changed_message

if TYPE_CHECKING:
    from decap.people.blinding import Blinded

# From a conversation's texts, and its schemas' texts.
Blinder = Callable[[Sequence[str], Sequence[str]], "Blinded"]
Request = Mapping[str, Any]

# What a request tells the model about the shape or the wording of its reply.
_SCHEMAS = ("response_format", "tools", "functions", "prediction")
# By these a server tracks abuse and finds its cache, so each keeps one id of its own.
_IDENTIFIERS = ("user", "safety_identifier", "prompt_cache_key")


def blinded(request: Request, blinder: Blinder) -> tuple[dict[str, Any], Blinded]:
    """All texts are blinded together, so that a person has one stand-in throughout."""
    texts, data = _texts(request)
    result = blinder(readable := [*map(_unescaped, texts)], data)
    count = len(texts)
    hidden = (new if new != read else old for old, read, new in zip(texts, readable, result.texts, strict=False))
    names = dict(zip(data, result.texts[count:], strict=True))
    ids = {name: _opaque(request[name]) for name in _IDENTIFIERS if request.get(name)}
    return _changed(request, lambda _: next(hidden), names.__getitem__) | ids, result


def _opaque(identifier: object) -> str:
    return hashlib.sha256(json.dumps(identifier).encode()).hexdigest()[:32]


def check_size(request: Request) -> None:
    texts, data = _texts(request)
    if (size := sum(map(len, [*texts, *data]))) > limits.MAX_BLIND_CHARS:
        raise DecapError(
            f"The request is too long to blind: its messages and schemas hold {size:,} characters, "
            f"and the limit is {limits.MAX_BLIND_CHARS:,}."
        )


def _texts(request: Request) -> tuple[list[str], list[str]]:
    texts: list[str] = []
    data: list[str] = []

    def collect(found: list[str], text: str) -> str:
        found.append(text)
        return text

    _changed(request, partial(collect, texts), partial(collect, data))
    return texts, list(dict.fromkeys(data))


def _changed(request: Request, prose: Change, data: Change) -> dict[str, Any]:
    schemas = {name: _changed_strings(request[name], data) for name in _SCHEMAS if name in request}
    if "metadata" in request:
        schemas["metadata"] = _changed_strings(request["metadata"], data, values=True)
    return {**request, **schemas, "messages": [_changed_message(message, prose) for message in request["messages"]]}


def _changed_message(message: Message, change: Change) -> Message:
    changed = dict(changed_message(message, change, partial(_changed_arguments, change=change)))
    if message.get("role") == "user" and isinstance(speaker := message.get("name"), str):
        spaced = re.sub(r"[_.-]", " ", speaker).title()
        if (other := change(spaced)) != spaced:
            changed["name"] = re.sub(r"\W", "_", other, flags=re.ASCII) or "user"
    return changed


def _changed_arguments(text: str, change: Change) -> str:
    """Only the values inside change, so that the JSON stays valid."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return change(text)
    changed = _changed_strings(value, change, values=True)
    return text if changed == value else json.dumps(changed, ensure_ascii=False)


def _changed_strings(value: Any, change: Change, values: bool = False) -> Any:
    """Keys and a schema's keywords are left, but for those that may hold a name or clash with a stand-in.

    `values` says that every string under this one is data.
    """
    if isinstance(value, Mapping):
        return {_changed_strings(key, change): _changed_item(key, item, change, values) for key, item in value.items()}
    if isinstance(value, list):
        return [_changed_strings(item, change, values) for item in value]
    if value and isinstance(value, str) and (values or " " in value or "@" in value or STAND_IN.search(value)):
        return change(value)
    return value


def _changed_item(key: str, item: Any, change: Change, values: bool) -> Any:
    """A value such as an age is known only by its key, so the two are read together."""
    if values and isinstance(item, str | int | float):
        pair = json.dumps({key: item}, ensure_ascii=False)
        if "\\" not in pair and any(cell.attribute for cell in records.cells(pair)):
            return json.loads(change(pair)).popitem()[1]
    return _changed_strings(item, change, values or _holds_values(key, item))


def _holds_values(keyword: str, item: Any) -> bool:
    """A property that is called "default" has a schema, and no value."""
    return keyword in ("enum", "const", "default", "examples") and not isinstance(item, Mapping)


def _unescaped(text: str) -> str:
    """JSON with its escaped letters written out, so that a name which holds one is found whole."""

    def letter(escape: re.Match[str]) -> str:
        return char if escape[1] and (char := chr(int(escape[1], 16))).isalpha() else escape[0]

    return re.sub(r"\\\\|\\u([0-9a-fA-F]{4})", letter, text) if text.startswith(("{", "[")) else text
