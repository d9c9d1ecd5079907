"""A prompt, its reading and its settings as an address, which outlasts the server's disk."""

import os
from collections.abc import Mapping, Sequence
from typing import cast, get_args
from urllib.parse import urlencode

from decap.core.errors import DecapError
from decap.core.settings import SIDE_BY_SIDE, Method, Settings, make_settings
from decap.core.steps import ReadAs, Trace
from decap.methods.table import check_methods
from decap.pipeline.edits import with_reading
from decap.ui.playground.typed import Typed, as_typed

# Servers and proxies refuse a long address, but a browser never sends them what follows "#".
LONGEST_QUERY = 2_000


def page_address() -> str:
    """On a Space, its page on the Hub: only inside that frame does a visitor get their own GPU quota."""
    return f"https://huggingface.co/spaces/{space}" if (space := os.environ.get("SPACE_ID")) else ""


def write_link(trace: Trace, defaults: Settings, methods: Sequence[Method] = SIDE_BY_SIDE) -> str:
    """Holds only the settings that differ from the page's defaults, and a reading only if it was corrected."""
    texts = as_typed(trace)._asdict()
    if trace.reading and trace.reading.corrected:
        texts |= {"read_as": trace.read_as, "people": "\n".join(trace.people)}
    if tuple(methods) != SIDE_BY_SIDE:
        texts["methods"] = ",".join(methods)
    settings = trace.settings.model_dump(exclude_none=True)
    changed = {name: value for name, value in settings.items() if value != getattr(defaults, name)}
    query = urlencode({name: text for name, text in texts.items() if text} | changed)
    return f"?{query}" if len(query) <= LONGEST_QUERY else f"?#{query}"


def read_typed(query: Mapping[str, str]) -> Typed:
    return Typed(*(query.get(name, "") for name in Typed._fields))


def read_settings(query: Mapping[str, str], start: Settings | None = None) -> Settings:
    """Parameters that are not settings, such as a Space's own, are passed over."""
    given = {name: query[name] for name in Settings.model_fields if name in query}
    return make_settings(**(start or Settings()).model_dump() | given)


def read_methods(query: Mapping[str, str], usual: Sequence[Method] = SIDE_BY_SIDE) -> tuple[Method, ...]:
    return check_methods(query["methods"].split(",") if "methods" in query else usual)


def read_link(query: Mapping[str, str]) -> Trace:
    trace = Trace(question=read_typed(query).question(), settings=read_settings(query))
    if "read_as" not in query:
        return trace
    return with_reading(trace, check_reading(query["read_as"]), query.get("people", "").splitlines() or None)


def check_reading(name: str) -> ReadAs:
    if name not in get_args(ReadAs):
        raise DecapError(f'A prompt cannot be read as "{name[:40]}": choose from {", ".join(get_args(ReadAs))}.')
    return cast(ReadAs, name)
