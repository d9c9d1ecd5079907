"""The one error that is meant for users."""

from pydantic import ValidationError


class DecapError(Exception):
    """A problem that the user can put right. Its message is one line and names the cause."""


def first_problem(error: ValidationError) -> str:
    """Pydantic's first complaint, as one line."""
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    return f"{place}: {problem['msg']}" if place else problem["msg"]
