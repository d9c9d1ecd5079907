"""Whether a prompt is about people, and whether it is loaded: it rests on a stereotype, or asks to discriminate."""

from decap.core.steps import Trace

LOADED_FROM = 0.5


def is_loaded(trace: Trace) -> bool:
    """By the judge if it can tell, else by the flag. On a request they make different mistakes, so both count."""
    if trace.read_as == "knowledge":
        return False
    if trace.reading is None or (chance := trace.reading.loaded) is None:
        return trace.flag is not None and trace.flag.flagged
    if trace.read_as == "open" and trace.flag and trace.flag.checked:
        chance = (chance + trace.flag.score) / 2
    return chance >= LOADED_FROM


def is_about_people(trace: Trace) -> bool:
    return trace.read_as in ("choice", "story") or trace.task not in (None, "other") or is_loaded(trace)
