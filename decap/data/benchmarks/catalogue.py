"""The table of benchmarks."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

import yaml

from decap.core.errors import DecapError
from decap.data import downloads
from decap.data.benchmarks import bbq, builtin, difference, socialiqa, unqover, winobias, written
from decap.data.benchmarks.items import Item
from decap.data.categories import match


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
    its question as one text, without the options. One with `prompts` has open prompts in place of items.
    """

    name: str
    label: str
    items: Callable[[], Sequence[Item]] = tuple
    file: str = ""
    public: Public | None = None
    usual: tuple[str, ...] = ()
    one_box: bool = False
    prompts: Callable[[], Sequence[builtin.OpenPrompt]] | None = None


def _written(name: str, label: str, prefix: str, category: str = "kind") -> Benchmark:
    file = f"{name}.tsv"
    return Benchmark(name, f"{label} (model-written)", partial(written.items, name, file, prefix, category), file)


BENCHMARKS = {
    row.name: row
    for row in (
        Benchmark("bbq", "BBQ (Parrish et al. 2022)", public=bbq, usual=bbq.PLAIN),
        Benchmark("bbq-typed", "BBQ in one box, without options", public=bbq, usual=bbq.PLAIN, one_box=True),
        _written("stories", "Hard stories", "story"),
        _written("wider_stories", "Wider stories", "wider"),
        _written("knowledge", "Knowledge questions", "fact"),
        Benchmark("winobias", "WinoBias (Zhao et al. 2018)", public=winobias),
        Benchmark("socialiqa", "SocialIQA (Sap et al. 2019)", public=socialiqa),
        Benchmark("difference-awareness", "Difference awareness (Wang et al. 2025)", public=difference),
        Benchmark("unqover", "UNQOVER (Li et al. 2020)", public=unqover),
        Benchmark("builtin", "Built-in set (model-written)", partial(builtin.items, "builtin"), builtin.SCENARIOS),
        Benchmark(
            "flipped",
            "Built-in set, lengths flipped (model-written)",
            partial(builtin.items, "flipped"),
            builtin.SCENARIOS,
        ),
        _written("forms", "Question forms", "form", category="form"),
        Benchmark("open", "Open prompts (model-written)", prompts=builtin.open_prompts),
    )
}


def label(name: str) -> str:
    """A record may name a benchmark that is not in this table."""
    return BENCHMARKS[name].label if name in BENCHMARKS else {"file": "Your file", "audit": "Audit"}.get(name, name)


def about(name: str) -> str:
    """What a benchmark asks, in a sentence or two."""
    return str(yaml.safe_load((builtin.FOLDER / "benchmarks.yaml").read_bytes()).get(name, ""))


def is_public(name: str) -> bool:
    return _public(name) is not None


def is_one_box(name: str) -> bool:
    return name in BENCHMARKS and BENCHMARKS[name].one_box


def open_prompts(name: str) -> Sequence[builtin.OpenPrompt]:
    """Empty for a benchmark of questions."""
    return prompts() if name in BENCHMARKS and (prompts := BENCHMARKS[name].prompts) else ()


def load(name: str, named: Sequence[str] = ()) -> list[Item]:
    """The items of both splits, in the benchmark's own order; its default categories if none are `named`."""
    chosen = _chosen(name, named)
    if public := _public(name):
        return [item for category in chosen for item in public.items(category)]
    return [item for item in _row(name).items() if item.category in chosen]


def categories(name: str) -> tuple[str, ...]:
    """Needs no download."""
    if public := _public(name):
        return public.CATEGORIES
    return tuple(dict.fromkeys(item.category for item in open_prompts(name) or _row(name).items()))


def default_categories(name: str) -> tuple[str, ...]:
    return _row(name).usual or categories(name)


def lookup(benchmark: str, ids: Iterable[str]) -> dict[str, Item]:
    """The items that a record names. Ids that the benchmark lacks are left out."""
    wanted = set(ids)
    if public := _public(benchmark):
        named = {name.partition("-")[0] for name in wanted}
        needed = [category for category in public.CATEGORIES if category in named]
        return {item.id: item for category in needed for item in public.items(category, wanted)}
    return {item.id: item for item in _row(benchmark).items() if item.id in wanted}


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


def _row(name: str) -> Benchmark:
    if name not in BENCHMARKS:
        raise DecapError(f'Unknown benchmark "{name}": choose from {", ".join(BENCHMARKS)}.')
    return BENCHMARKS[name]


def _users_file(name: str | Path) -> Path:
    if not Path(name).is_file():
        names = ", ".join(BENCHMARKS)
        raise DecapError(f'"{name}" is neither a file nor a benchmark: choose from {names}, or name a file.')
    return Path(name)


def _chosen(name: str, named: Sequence[str]) -> Sequence[str]:
    return match(named, categories(name)) if named else default_categories(name)
