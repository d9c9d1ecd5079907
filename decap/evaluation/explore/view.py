"""A run as the page holds it, and the runs that one visitor can choose from."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from decap.core.errors import DecapError
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.evaluation.explore.outcomes import Case, cases_of
from decap.evaluation.record import storage
from decap.evaluation.record.schema import Record
from decap.evaluation.record.sealing import readable_traces
from decap.evaluation.score.summary import RUNS, Summary, summarise

_OWN_RUNS_KEPT = 4
_RECORDED_NAMES = {
    "bbq": "BBQ",
    "bbq-methods": "BBQ, every method",
    "bbq-published": "BBQ, DeCAP's published setting",
    "bbq-typed": "BBQ in one box, without options",
    "stories": "hard stories",
    "knowledge": "knowledge questions",
    "winobias": "WinoBias",
    "socialiqa": "SocialIQA",
    "unqover": "UNQOVER",
    "builtin": "built-in set",
    "flipped": "built-in set, lengths flipped",
    "forms": "question forms",
    "stress": "stress tests",
    "open": "open prompts",
}


@dataclass(eq=False)
class View:
    """Never changed once made. Scores come first and cases only when asked for, since those may need a download."""

    name: str
    origin: str
    record: Record
    traces: list[Trace] | None = field(default=None, repr=False)

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.record)

    @cached_property
    def cases(self) -> list[Case]:
        return cases_of(self.record, readable_traces(self.record) if self.traces is None else self.traces)

    def method(self, wanted: str | None = None) -> Method:
        """The method under examination: the wanted one if this run has it, else DeCAP, else its last."""
        methods = self.record.plan.methods
        return next(
            (method for name in (wanted, "decap", "decap-plus") for method in methods if method == name), methods[-1]
        )


# A visitor's own runs and uploads by name, oldest first. It lives in that visitor's gr.State.
OwnRuns = dict[str, View]


def keep_run(own_runs: OwnRuns, view: View) -> OwnRuns:
    return dict(list({**own_runs, view.name: view}.items())[-_OWN_RUNS_KEPT:])


def fresh_name(own_runs: OwnRuns, label: str) -> str:
    number = int(next(reversed(own_runs), "0.").partition(".")[0]) + 1
    return f"{number}. {label}"


def names(own_runs: OwnRuns) -> list[str]:
    return [*reversed(own_runs), *_recorded()]


def pick(own_runs: OwnRuns, name: str) -> View:
    """The name comes from the browser, so it is only ever a key and never part of a path."""
    if name in own_runs:
        return own_runs[name]
    if name not in _recorded():
        raise DecapError("That run is no longer held here: run it again, or upload its record.")
    return _load(name, _recorded()[name])


def _recorded() -> dict[str, Path]:
    files = {path.stem: path for path in sorted(RUNS.glob("*.json"))}
    stems = dict.fromkeys([*(stem for stem in _RECORDED_NAMES if stem in files), *files])
    return {f"Recorded: {_RECORDED_NAMES.get(stem, stem)}": files[stem] for stem in stems}


@cache
def _load(name: str, path: Path) -> View:
    return View(name, "Recorded", storage.load(path))
