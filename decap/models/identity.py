"""Telling one user's function or object from another, so that a run record never mixes two."""

import dis
import hashlib
import inspect
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath
from types import CodeType
from typing import Any

_DEPTH = 5
_SETTING = str | bytes | float | PurePath


def digest(model: Any) -> str:
    """Of the model's code and the settings that it refers to. It is the same in another process.

    Lists, tables and counters are passed over, since they change as a model runs.
    """
    return hashlib.sha256(repr(list(_walk(model, _DEPTH, counts=True))).encode()).hexdigest()[:12]


def _walk(value: Any, depth: int, counts: bool) -> Iterator[object]:
    """`counts` says that a whole number here is a setting, and not a count that is kept up to date."""
    if isinstance(value, _SETTING) or (counts and isinstance(value, int)):
        yield value
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        for constant in value.co_consts:
            yield from _walk(constant, depth, counts=True)
    elif inspect.ismodule(value) or inspect.isbuiltin(value):
        yield value.__name__
    elif depth:
        for part, is_setting in _parts(value):
            yield from _walk(part, depth - 1, is_setting)


def _parts(value: Any) -> list[tuple[Any, bool]]:
    if isinstance(value, tuple):
        return [(item, True) for item in value]
    if isinstance(value, dict):
        return [(item, False) for key, item in value.items() if isinstance(key, str) and _is_public(key)]
    if isinstance(value, partial):
        return _parts((value.func, *value.args, *value.keywords.values()))
    if inspect.ismethod(value):
        return _parts((value.__func__, value.__self__))
    if inspect.isfunction(value):
        return _function_parts(value)
    if inspect.isclass(value):
        return [(value.__qualname__, True)]
    if not hasattr(value, "__dict__"):
        return []
    methods = (getattr(type(value), name, None) for name in ("__call__", "score", "write"))
    return _parts((type(value), *methods)) + _parts(vars(value))


def _function_parts(function: Any) -> list[tuple[Any, bool]]:
    codes = list(_codes(function.__code__))
    changed = {name for code in codes for name in _assigned(code)}
    used = {name: function.__globals__.get(name) for code in codes for name in code.co_names}
    used |= inspect.getclosurevars(function).nonlocals
    defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    settings = [(item, not isinstance(item, bool)) for name, item in used.items() if name not in changed]
    return _parts((function.__code__, *defaults)) + settings


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _assigned(code: CodeType) -> set[str]:
    return {step.argval for step in dis.get_instructions(code) if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}


def _is_public(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_")
