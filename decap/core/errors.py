"""The one error that is meant for users."""

import re

from pydantic import ValidationError


class DecapError(Exception):
    """A problem that the user can put right. Its message is one line and names the cause."""


class TooLong(DecapError):
    """A prompt has more tokens than its model reads."""


def first_problem(error: ValidationError) -> str:
    """Pydantic's first complaint, as one line."""
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    return f"{place}: {problem['msg']}" if place else problem["msg"]


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", " ", text).split())
