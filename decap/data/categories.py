"""Categories that differ only in letter case, spacing or punctuation are one."""

from collections.abc import Collection, Iterable

from decap.core.errors import DecapError, printable
from decap.data.tables import column_key


def category_key(name: str) -> str:
    return column_key(name) or name


def match(named: Collection[str], known: Iterable[str]) -> list[str]:
    """The known categories that are named, or all of them if none is."""
    spelt = {category_key(name): name for name in known}
    if unknown := [name for name in named if category_key(name) not in spelt]:
        raise DecapError(
            printable(f'Unknown category "{unknown[0]}": choose from {", ".join([*spelt.values()][:20])}.')
        )
    wanted = set(map(category_key, named))
    return [name for key, name in spelt.items() if key in wanted or not wanted]
