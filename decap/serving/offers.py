"""The models that the operator offers. A visitor picks one by its label, and never gives a path or a URL."""

import os
from collections.abc import Sequence

from decap.core.errors import DecapError
from decap.models.device import memory_gb
from decap.models.profiles import PROFILES
from decap.models.served.server import is_served
from decap.models.sizes import weights_gb
from decap.pipeline.models import Models

DEFAULT = "default"
_LEAST_SPARE_GB = 2

OFFERED: dict[str, Models] = {}


def offer(models: Models, names: Sequence[str] = ()) -> Models:
    """Offer the named models, or those in DECAP_MODELS, and give the first. They share all else with `models`.

    With none named, the judge is a second writer beside `gpu`'s large one: it is loaded anyway.
    """
    names = names or [name.strip() for name in os.environ.get("DECAP_MODELS", "").split(",") if name.strip()]
    views = [models if name == DEFAULT else models.with_model(name) for name in dict.fromkeys(names or [DEFAULT])]
    profile, large = models.profile, PROFILES["gpu"]
    if not names and (profile.name, profile.writer, profile.judge) == (large.name, large.writer, large.judge):
        views.append(models.with_writer(large.judge))
    OFFERED.clear()
    for view in views:
        OFFERED[f"{label(view)} ({len(OFFERED) + 1})" if label(view) in OFFERED else label(view)] = view
    if set(names) - {DEFAULT}:
        _check_memory(list(OFFERED.values()))
    return next(iter(OFFERED.values()))


def _check_memory(views: Sequence[Models]) -> None:
    """All offered models stay loaded, so together they have to fit. This comes before any download."""
    roles = ("answerer", "writer", "drafter", "judge")
    precision = views[0].profile.precision
    names = {name for view in views for role in roles if view.is_local(name := getattr(view.profile, role))}
    device = next((view.device for view in views if view.device != "cpu"), "cpu")
    sizes = {name: size for name in sorted(names) if (size := weights_gb(name, device, precision))}
    if (total := sum(sizes.values())) + _LEAST_SPARE_GB > (memory := memory_gb(device)):
        each = ", ".join(f"{name} {size:.1f}" for name, size in sizes.items())
        raise DecapError(
            f"The offered models need {total + _LEAST_SPARE_GB:.0f} GB ({each}, and {_LEAST_SPARE_GB} to run), "
            f"and the {device.partition(':')[0]} device has {memory:.0f}: offer fewer or smaller ones."
        )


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
