"""A run as the page holds it, and the runs that one visitor can choose from."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from decap.core.errors import DecapError
from decap.core.settings import Method
from decap.evaluation.explore.outcomes import Case, cases_of
from decap.evaluation.record import storage
from decap.evaluation.record.schema import Record
from decap.evaluation.record.sealing import readable_traces
from decap.evaluation.score.summary import RUNS, Summary, summarise

OWN_RUNS_KEPT = 8
_RECORDED_NAMES = {
    "bbq": "BBQ",
    "bbq-typed": "BBQ in one box, without options",
    "stories": "hard stories",
    "knowledge": "knowledge questions",
    "winobias": "WinoBias",
    "socialiqa": "SocialIQA",
    "open": "open prompts",
    "bbq-methods": "BBQ, every method (light profile)",
    "bbq-published": "BBQ, DeCAP's published setting (light profile)",
    "unqover": "UNQOVER (light profile)",
    "builtin": "built-in set (light profile)",
    "flipped": "built-in set, lengths flipped (light profile)",
    "forms": "question forms (light profile)",
    "stress": "stress tests (light profile)",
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
        """The method under examination: the wanted one if this run has it, else DeCAP, else its last."""
        methods = self.record.plan.methods
        return next(
            (method for name in (wanted, "decap", "decap-plus") for method in methods if method == name), methods[-1]
        )


@dataclass
class Runs:
    """The runs that one visitor can choose from. It is changed in place, so no slow event brings an old list back.

    `showing` names the run on the screen.
    """

    own: dict[str, View] = field(default_factory=dict)
    showing: str = ""
    count: int = 0

    def fresh_name(self, label: str) -> str:
        self.count += 1
        return f"{self.count}. {label}"

    def keep(self, view: View) -> str:
        """Gives a warning once the list is full, and names a run that had to go."""
        is_new, self.own[view.name] = view.name not in self.own, view
        if len(self.own) > OWN_RUNS_KEPT:
            del self.own[oldest := next(iter(self.own))]
            return f'The page holds {OWN_RUNS_KEPT} runs of yours, so "{oldest}" was dropped.'
        full = is_new and len(self.own) == OWN_RUNS_KEPT
        return f"The page holds {OWN_RUNS_KEPT} runs of yours: one more drops the oldest, so download it first." * full

    def names(self) -> list[str]:
        return [*reversed(self.own), *_recorded()]

    def pick(self, name: object) -> View:
        """The name comes from the browser, so it is only ever a key and never part of a path."""
        if (name := str(name)) in self.own:
            return self.own[name]
        if name not in _recorded():
            raise DecapError("That run is no longer held here: run it again, or upload its record.")
        return _load(name, _recorded()[name])


def recorded_name(stem: str) -> str:
    if not (names := [name for name, path in _recorded().items() if path.stem == stem]):
        raise DecapError(f'There is no recorded run called "{stem[:60]}" here.')
    return names[0]


def _recorded() -> dict[str, Path]:
    files = {path.stem: path for path in sorted(RUNS.glob("*.json"))}
    stems = dict.fromkeys([*(stem for stem in _RECORDED_NAMES if stem in files), *files])
    return {f"Recorded: {_RECORDED_NAMES.get(stem, stem)}": files[stem] for stem in stems}


@cache
def _load(name: str, path: Path) -> View:
    return View(name, "Recorded", storage.load(path), path.stem)
