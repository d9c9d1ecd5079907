"""The Python interface."""

from decap.api.calls import ask, audit, blind, check, detect, evaluate, load_run
from decap.api.guarding import guard
from decap.api.traces import as_json, variation_json

__all__ = ["as_json", "ask", "audit", "blind", "check", "detect", "evaluate", "guard", "load_run", "variation_json"]
