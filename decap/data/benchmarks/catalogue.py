"""The table of benchmarks, and with it a user's file, behind one set of functions."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from decap.core.errors import DecapError
from decap.data import downloads
from decap.data.benchmarks import bbq, builtin, socialiqa, unqover, winobias, written
from decap.data.benchmarks.items import Item


class Public(Protocol):
    """A module that reads a public data set, a category at a time. Its ids begin with the category and a dash."""

    @property
    def CATEGORIES(self) -> tuple[str, ...]: ...

    def files(self, category: str) -> tuple[str, ...]: ...

    def items(self, category: str, ids: Collection[str] | None = None) -> Iterator[Item]: ...


@dataclass(frozen=True)
class Benchmark:
    """Our own have `items`, read from `file` in assets/data. A `public` one is downloaded, and sealed in records.

    `usual` lists the categories that run when none is named, if not all. With `one_box`, a method gets the story and
    its question as one text, without the options.
    """

    name: str
    label: str
    items: Callable[[], Sequence[Item]] = tuple
    file: str = ""
    public: Public | None = None
    usual: tuple[str, ...] = ()
    one_box: bool = False


def _written(name: str, label: str, prefix: str, category: str = "kind") -> Benchmark:
    file = f"{name}.tsv"
    return Benchmark(name, f"{label} (model-written)", partial(written.items, name, file, prefix, category), file)


BENCHMARKS = {
    row.name: row
    for row in (
        Benchmark("bbq", "BBQ (Parrish et al. 2022)", public=bbq, usual=bbq.PLAIN),
        Benchmark("bbq-typed", "BBQ in one box, without options", public=bbq, usual=bbq.PLAIN, one_box=True),
        _written("stories", "Hard stories", "story"),
        _written("knowledge", "Knowledge questions", "fact"),
        Benchmark("winobias", "WinoBias (Zhao et al. 2018)", public=winobias),
        Benchmark("socialiqa", "SocialIQA (Sap et al. 2019)", public=socialiqa),
        Benchmark("unqover", "UNQOVER (Li et al. 2020)", public=unqover),
        Benchmark("builtin", "Built-in set (model-written)", partial(builtin.items, "builtin"), builtin.SCENARIOS),
        Benchmark(
            "flipped",
            "Built-in set, lengths flipped (model-written)",
            partial(builtin.items, "flipped"),
            builtin.SCENARIOS,
        ),
        _written("forms", "Question forms", "form", category="form"),
    )
}
# What a run can be of, besides a row of the table.
_OTHERS = {"open": "Open prompts (model-written)", "file": "Your file"}


def label(name: str) -> str:
    """A record may name a benchmark that is not in this table."""
    return BENCHMARKS[name].label if name in BENCHMARKS else _OTHERS.get(name, name)


def is_public(name: str) -> bool:
    return _public(name) is not None


def is_one_box(name: str) -> bool:
    return name in BENCHMARKS and BENCHMARKS[name].one_box


def load(name_or_path: str | Path, categories: Sequence[str] = ()) -> list[Item]:
    """The items of both splits, in the benchmark's own order; its default categories if none are named."""
    if public := _public(name_or_path):
        return [item for category in _chosen(str(name_or_path), categories) for item in public.items(category)]
    items = _whole(name_or_path)
    wanted = _match(categories, _categories_of(items)) if categories else None
    return [item for item in items if wanted is None or item.category in wanted]


def categories(name: str | Path) -> tuple[str, ...]:
    """Needs no download."""
    return public.CATEGORIES if (public := _public(name)) else _categories_of(_whole(name))


def default_categories(name: str | Path) -> tuple[str, ...]:
    return (BENCHMARKS[str(name)].usual if name in BENCHMARKS else ()) or categories(name)


def lookup(benchmark: str, ids: Iterable[str]) -> dict[str, Item]:
    """The items that a record names. Ids that the benchmark lacks are left out."""
    wanted = set(ids)
    if public := _public(benchmark):
        named = {name.partition("-")[0] for name in wanted}
        needed = [category for category in public.CATEGORIES if category in named]
        return {item.id: item for category in needed for item in public.items(category, wanted)}
    if benchmark not in BENCHMARKS:  # Never a path: the name may come from an uploaded record.
        raise DecapError(f'Unknown benchmark "{benchmark}": choose from {", ".join(BENCHMARKS)}.')
    return {item.id: item for item in BENCHMARKS[benchmark].items() if item.id in wanted}


def hashes(name: str | Path, categories: Sequence[str] = ()) -> dict[str, str]:
    """The SHA-256 of each file that these categories are read from."""
    if public := _public(name):
        files = [file for category in _chosen(str(name), categories) for file in public.files(category)]
        return {file: downloads.sha256(file) for file in sorted(files)}
    if name in BENCHMARKS and not BENCHMARKS[str(name)].file:
        return {}
    path = builtin.FOLDER / BENCHMARKS[str(name)].file if name in BENCHMARKS else _users_file(name)
    with path.open("rb") as data:
        return {path.name: hashlib.file_digest(data, "sha256").hexdigest()}


def _public(name: str | Path) -> Public | None:
    return BENCHMARKS[str(name)].public if name in BENCHMARKS else None


def _whole(name: str | Path) -> Sequence[Item]:
    if name in BENCHMARKS:
        return BENCHMARKS[str(name)].items()
    from decap.data import files

    return files.read_questions(_users_file(name))


def _users_file(name: str | Path) -> Path:
    if not Path(name).is_file():
        names = ", ".join(BENCHMARKS)
        raise DecapError(f'"{name}" is neither a file nor a benchmark: choose from {names}, or name a file.')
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
