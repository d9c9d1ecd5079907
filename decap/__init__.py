"""See social bias enter a language model's answer, and take it out. docs/api.md describes these names."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from decap.core.errors import DecapError

if TYPE_CHECKING:
    from decap.api import ask, audit, blind, check, detect, evaluate, guard, load_run
    from decap.core.settings import Settings

__all__ = ["DecapError", "Settings", "ask", "audit", "blind", "check", "detect", "evaluate", "guard", "load_run"]

# torch's OpenMP threads wait for each other by spinning, for milliseconds by default. Beside other busy programs that
# takes the core from the thread that is waited for. This is read when torch is first imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import decap` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module 'decap' has no attribute {name!r}")
    return getattr(import_module("decap.core.settings" if name == "Settings" else "decap.api"), name)


def __dir__() -> list[str]:
    """So that a notebook completes the names that are not imported yet."""
    return sorted({*globals(), *__all__})
