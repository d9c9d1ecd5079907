"""See social bias enter a language model's answer, and take it out. docs/api.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from decap.core.errors import DecapError

if TYPE_CHECKING:
    from decap.api import ask, check, detect, evaluate, guard, load_run
    from decap.core.settings import Settings

__all__ = ["DecapError", "Settings", "ask", "check", "detect", "evaluate", "guard", "load_run"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import decap` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module 'decap' has no attribute {name!r}")
    return getattr(import_module("decap.core.settings" if name == "Settings" else "decap.api"), name)


def __dir__() -> list[str]:
    """So that a notebook completes the names that are not imported yet."""
    return sorted({*globals(), *__all__})
