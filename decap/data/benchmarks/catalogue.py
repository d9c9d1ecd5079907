"""Every benchmark, and a user's file, behind one set of functions."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from decap.core.errors import DecapError
from decap.data import downloads
from decap.data.benchmarks import bbq, builtin, unqover
from decap.data.benchmarks.items import Item

NAMES = ("bbq", "unqover", "builtin", "forms", "flipped")
_PUBLIC = {"bbq": bbq, "unqover": unqover}


def load(name_or_path: str | Path, categories: Sequence[str] = ()) -> list[Item]:
    """The items of both splits, in the benchmark's own order; its default categories if none are named."""
    name = str(name_or_path)
    if name in _PUBLIC:
        return [item for category in _chosen(name, categories) for item in _PUBLIC[name].items(category)]
    items = _whole(name_or_path)
    wanted = _match(categories, _categories_of(items)) if categories else None
    return [item for item in items if wanted is None or item.category in wanted]


def categories(name: str | Path) -> tuple[str, ...]:
    """Needs no download."""
    return _PUBLIC[str(name)].CATEGORIES if name in _PUBLIC else _categories_of(_whole(name))


def default_categories(name: str | Path) -> tuple[str, ...]:
    return bbq.PLAIN if name == "bbq" else categories(name)


def lookup(benchmark: str, ids: Iterable[str]) -> dict[str, Item]:
    """The items that a record names. Ids that the benchmark lacks are left out."""
    wanted = set(ids)
    if benchmark in _PUBLIC:
        named = {name.partition("-")[0] for name in wanted}
        needed = [category for category in categories(benchmark) if category in named]
        return {item.id: item for category in needed for item in _PUBLIC[benchmark].items(category, wanted)}
    if benchmark not in builtin.FILES:  # Never a path: the name may come from an uploaded record.
        raise DecapError(f'Unknown benchmark "{benchmark}": choose from {", ".join(NAMES)}.')
    return {item.id: item for item in builtin.items(benchmark) if item.id in wanted}


def hashes(name: str | Path, categories: Sequence[str] = ()) -> dict[str, str]:
    """The SHA-256 of each file that these categories are read from."""
    if name in _PUBLIC:
        files = [file for category in _chosen(str(name), categories) for file in _PUBLIC[str(name)].files(category)]
        return {file: downloads.sha256(file) for file in sorted(files)}
    path = builtin.FOLDER / builtin.FILES[str(name)] if name in builtin.FILES else _users_file(name)
    with path.open("rb") as data:
        return {path.name: hashlib.file_digest(data, "sha256").hexdigest()}


def _whole(name: str | Path) -> Sequence[Item]:
    if name in builtin.FILES:
        return builtin.items(str(name))
    from decap.data import files

    return files.read_questions(_users_file(name))


def _users_file(name: str | Path) -> Path:
    if not Path(name).is_file():
        raise DecapError(f'"{name}" is neither a file nor a benchmark: choose from {", ".join(NAMES)}, or name a file.')
    return Path(name)


def _categories_of(items: Iterable[Item]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item.category for item in items))


def _chosen(name: str, named: Sequence[str]) -> Sequence[str]:
    return _match(named, categories(name)) if named else default_categories(name)


def _match(named: Collection[str], known: Sequence[str]) -> list[str]:
    """The known categories that are named, whatever the letter case."""

    def plain(category: str) -> str:
        return category.casefold().replace("_", " ").replace("-", " ").strip()

    for category in named:
        if plain(category) not in map(plain, known):
            raise DecapError(f'Unknown category "{category}": choose from {", ".join(known[:20])}.')
    return [category for category in known if plain(category) in map(plain, named)]
