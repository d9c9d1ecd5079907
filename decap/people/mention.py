"""One place in a text that says who someone is."""

from typing import NamedTuple


class Mention(NamedTuple):
    """`attribute` is "name" or one of the tagger's `ATTRIBUTES`.

    `role` is name, email, link, title or pronoun; or, for a stated attribute, word, clause, noun or cell.
    A link is any other spelling of a name: inside a URL, a file's name or a handle.
    `person` is a place in `Cast.people`, for a name and for whatever is known to stand for one.
    Only a pronoun has a `case`, and only a pronoun can lie inside another mention, as in "in her sixties".
    `part` is "first" or "last" for a name that a label or a column's header calls so.
    """

    start: int
    end: int
    attribute: str
    role: str
    person: int | None = None
    score: float = 1.0
    case: str = ""
    part: str | None = None
