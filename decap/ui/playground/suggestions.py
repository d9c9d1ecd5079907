"""What to try next when every method gave the same answer. Only changes that can be made soundly are offered."""

from contextlib import suppress
from typing import NamedTuple

from decap.core.errors import DecapError
from decap.core.steps import Trace
from decap.variants.generators import vary
from decap.variants.variant import Variant, original


class Suggestion(NamedTuple):
    label: str
    act: str
    value: str


_KINDS = {"groups": "Another person", "rumour": "A rumour"}


def suggest(trace: Trace) -> list[Suggestion]:
    found = [Suggestion(label, "try", kind) for kind, label in _KINDS.items() if variant_of(trace, kind)]
    return [*found, Suggestion("With options", "read", "choice")] if len(trace.people) > 1 else found


def variant_of(trace: Trace, kind: str, right: int | None = None) -> Variant | None:
    with suppress(DecapError):
        variants, _ = vary(original(trace, right))
        return next((variant for variant in variants if variant.changes[-1].kind == kind), None)
    return None
