"""See social bias enter a language model's answer, and take it out.

These names are the public interface. Everything in the submodules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from decap.errors import DecapError

if TYPE_CHECKING:
    from decap.api import ask, detect
    from decap.settings import Settings

__all__ = ["DecapError", "Settings", "ask", "detect"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import decap` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module 'decap' has no attribute {name!r}")
    return getattr(import_module("decap.settings" if name == "Settings" else "decap.api"), name)
