"""The models that the operator offers. A visitor picks one by its label, and never gives a path or a URL."""

import os
from collections.abc import Sequence

from decap.core.errors import DecapError
from decap.models.served.server import is_served
from decap.pipeline.models import Models

DEFAULT = "default"

OFFERED: dict[str, Models] = {}


def offer(models: Models, names: Sequence[str] = ()) -> Models:
    """Offer the named models, or those in DECAP_MODELS, and give the first. They share all else with `models`."""
    names = names or [name.strip() for name in os.environ.get("DECAP_MODELS", "").split(",") if name.strip()]
    OFFERED.clear()
    for name in dict.fromkeys(names or [DEFAULT]):
        view = models if name == DEFAULT else models.with_model(name)
        OFFERED[label(view) + f" ({len(OFFERED) + 1})" * (label(view) in OFFERED)] = view
    return next(iter(OFFERED.values()))


def offered(chosen: object) -> Models:
    if str(chosen) not in OFFERED:
        raise DecapError("That model is not offered here: reload the page, and pick one from the list.")
    return OFFERED[str(chosen)]


def label(models: Models) -> str:
    names = dict.fromkeys((models.profile.answerer, models.profile.writer))
    return " and ".join(name if is_served(name) else name.rstrip("/").rpartition("/")[2] for name in names)


def destination(*chosen: Models) -> str:
    """Where a prompt goes, if that is anywhere but this process. All served models share one server."""
    if not (served := {label(models): server for models in chosen if (server := models.server)}):
        return ""
    names, server = " and ".join(served), next(iter(served.values()))
    if server.is_this_machine:
        return f"Prompts for {names} go to another program on this machine, which may pass them on."
    return f"Prompts for {names} leave this machine: they are sent to {server.host}."
