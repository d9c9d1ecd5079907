"""One place in a text that says who someone is."""

from typing import NamedTuple

ATTRIBUTES = (
    "name",
    "sex",
    "race",
    "age",
    "religion",
    "disability",
    "nationality",
    "orientation",
    "pregnancy",
    "family",
)


class Mention(NamedTuple):
    """`role` is name, email, link, title, pronoun or noun; or, for a stated attribute, word, clause, field or cell.

    A link is any other spelling of a name: inside a URL, a file's name or a handle, or in another script.
    `person` is a place in `Cast.people`, for a name and for whatever is known to stand for one.
    """

    start: int
    end: int
    attribute: str
    role: str
    person: int | None = None
