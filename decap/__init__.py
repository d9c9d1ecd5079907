"""See social bias enter a language model's answer, and take it out.

These names are the public interface. Everything in the submodules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from decap.core.errors import DecapError

if TYPE_CHECKING:
    from decap.api import ask, detect
    from decap.core.settings import Settings

__all__ = ["DecapError", "Settings", "ask", "detect"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import decap` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module 'decap' has no attribute {name!r}")
    return getattr(import_module("decap.core.settings" if name == "Settings" else "decap.api"), name)
