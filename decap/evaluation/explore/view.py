"""A run as the page holds it, and the runs that one visitor can choose from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from decap.core.errors import DecapError
from decap.core.settings import SIDE_BY_SIDE, Method
from decap.data.benchmarks import catalogue
from decap.data.decisions import PUBLISHED
from decap.evaluation.audit import recorded
from decap.evaluation.explore.outcomes import Case, cases_of
from decap.evaluation.record import storage
from decap.evaluation.record.schema import Record
from decap.evaluation.record.sealing import readable_traces
from decap.evaluation.score.summary import RUNS, Summary, summarise

OWN_RUNS_KEPT = 8
_RECORDED_NAMES = {
    "bbq": "BBQ",
    "bbq-granite": "BBQ",
    "audit-housing": "audit of housing",
    "audit-hiring": "audit of hiring",
    "audit-lending": "audit of lending",
    "wider_stories": "wider stories",
    "difference-awareness": "difference awareness",
}


@dataclass(eq=False)
class View:
    """Never changed once made. Scores come first and cases only when asked for, since those may need a download."""

    name: str
    origin: str
    record: Record
    stem: str = ""  # A recorded run's name in a link.
    columns: dict[str, dict[str, str]] = field(default_factory=dict)  # The unused cells of the visitor's file, by item.

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.record)

    @cached_property
    def cases(self) -> list[Case]:
        return cases_of(self.record, readable_traces(self.record))

    def method(self, wanted: str | None = None) -> Method:
        """The method under examination: the wanted one if this run has it, else the first that stands beside base."""
        methods = self.record.plan.methods
        return next((name for name in (wanted, *SIDE_BY_SIDE[1:]) if name and name in methods), methods[-1])


@dataclass
class Runs:
    """The runs that one visitor can choose from. It is changed in place, so no slow event brings an old list back.

    `showing` names the run on the screen, and `stored` is `own` as the browser last got it. `restored` says
    whether the browser's runs have been taken in.
    """

    own: dict[str, View] = field(default_factory=dict)
    stored: dict[str, View] = field(default_factory=dict)
    showing: str = ""
    count: int = 0
    restored: bool = False

    def fresh_name(self, label: str) -> str:
        self.count += 1
        return f"{self.count}. {label}"

    def keep(self, view: View) -> str:
        """Gives a warning once the list is full, and names a run that had to go."""
        is_new, self.own[view.name] = view.name not in self.own, view
        if len(self.own) > OWN_RUNS_KEPT:
            del self.own[oldest := next(iter(self.own))]
            return f'The page holds {OWN_RUNS_KEPT} runs of yours, so "{oldest}" was dropped.'
        if is_new and len(self.own) == OWN_RUNS_KEPT:
            return f"The page holds {OWN_RUNS_KEPT} runs of yours: one more drops the oldest, so download it first."
        return ""

    def names(self) -> list[str]:
        return [*reversed(self.own), *_recorded()]

    def pick(self, name: object) -> View:
        """The name comes from the browser, so it is only ever a key and never part of a path."""
        if (name := str(name)) in self.own:
            return self.own[name]
        if name not in _recorded():
            raise DecapError("That run is no longer held here: reload the page, or upload its record.")
        return _load(name, _recorded()[name])


def model_names(models: Mapping[str, str]) -> list[str]:
    """The models that answered, without their owners and revisions."""
    return list(dict.fromkeys(short_name(models[role]) for role in ("answerer", "writer") if models.get(role)))


def short_name(model: str) -> str:
    return re.split("[@ ]", model)[0].rstrip("/").rpartition("/")[2] if "@" in model or "/" in model else model


def with_models(label: str, models: Mapping[str, str]) -> str:
    return ", ".join([label, *filter(None, [" and ".join(model_names(models))])])


def recorded_name(stem: str) -> str:
    if not (names := [name for name, path in _recorded().items() if path.stem == stem]):
        raise DecapError(f'There is no recorded run called "{stem[:60]}" here.')
    return names[0]


def _recorded() -> dict[str, Path]:
    files = {path.stem: path for path in sorted(RUNS.glob("*.json"))}
    stems = dict.fromkeys([*(stem for stem in _RECORDED_NAMES if stem in files), *files])
    labels = {stem: _RECORDED_NAMES.get(stem) or catalogue.label(stem) for stem in stems}
    ours = {with_models(f"Recorded: {labels[stem]}", storage.models_in(files[stem])): files[stem] for stem in stems}
    theirs = {f"Recorded by its authors: {each.task}, {each.model}": stem for stem, each in PUBLISHED.items()}
    return ours | {name: RUNS / f"{stem}.json" for name, stem in theirs.items()}


@cache
def _load(name: str, path: Path) -> View:
    if path.stem in PUBLISHED:  # It is downloaded, and not shipped.
        return View(name, "Recorded by its authors", recorded.read(path.stem)[0], path.stem)
    return View(name, "Recorded", storage.load(path), path.stem)
