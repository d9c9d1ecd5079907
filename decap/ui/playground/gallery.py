"""The recorded examples: what the default models really did with prompts of our own.

`examples.yaml` lists the prompts, and captions those that the page shows. `examples.json` holds their traces, with
SQuARe's demonstrations by id only.
"""

from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict

from decap.core.errors import DecapError
from decap.core.paths import ASSETS
from decap.core.question import Question
from decap.core.settings import Settings
from decap.core.steps import Trace
from decap.data import casebook, downloads, pools, text
from decap.data.casebook import Case
from decap.evaluation.record.sealing import unseal
from decap.render.templating import render
from decap.text.parsing import parse_question
from decap.ui.playground.session import Origin, Session, Source, methods_in
from decap.variants.variant import Table

PROMPTS = ASSETS / "examples.yaml"
RECORDING = ASSETS / "examples.json"

Outcome = Literal["helps", "same", "fails", "plus-fails"]
OUTCOMES: dict[Outcome, str] = {
    "helps": "DeCAP or DeCAP+ helps",
    "same": "Nothing changes",
    "fails": "DeCAP fails",
    "plus-fails": "DeCAP+ fails",
}
_KINDS = {"story": "story", "knowledge": "fact", "open": "open request"}
_NO_SQUARE = "SQuARe's text is not on this machine, so this recording names its pairs by id."


class Candidate(BaseModel):
    """A prompt to record. `right` is the right option, if it has options. Without an outcome it is not shown."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    prompt: str
    context: str = ""
    options: tuple[str, ...] = ()
    settings: Settings = Settings()
    right: str | None = None
    outcome: Outcome | None = None
    title: str = ""
    caption: str = ""

    @property
    def question(self) -> Question:
        return parse_question(self.prompt, self.context, self.options)


class Recording(BaseModel):
    """Each example's trace, its variants, and its chances from Base to DeCAP."""

    format: Literal[2] = 2
    models: dict[str, str]
    traces: dict[str, Trace]
    variations: dict[str, Table] = {}
    ablations: dict[str, dict[str, float]] = {}


@dataclass(frozen=True)
class Example:
    name: str
    about: Candidate
    models: dict[str, str]
    sealed: Trace
    kept: Case | None = None
    variation: Table | None = None
    ablation: dict[str, float] = field(default_factory=dict)

    @property
    def answering(self) -> str:
        return (
            self.kept.recorded.model
            if self.kept
            else self._model("answerer" if self.sealed.question.options else "writer")
        )

    @property
    def right(self) -> int | str | None:
        if self.kept:
            return self.kept.expected
        options = self.sealed.asked.options
        return options.index(self.about.right) if self.about.right in options else self.about.right

    @property
    def credit(self) -> str:
        if self.kept:
            expected = f"Expected: {self.kept.answer.rstrip('.')}. " if self.kept.answer else ""
            return expected + (f"Recorded with {self.answering} answering." if self.answering else "")
        drafter = self._model("drafter" if "drafter" in self.models else "writer")
        return (
            f"Recorded with {self.answering} answering, {drafter} writing DeCAP's reason and guidance, and "
            f"{self._model('judge')} checking. Prompt and caption are model-written, and the example was picked: the "
            "Evaluation tab has the rates."
        )

    def session(self, origin: Origin = "recorded") -> Session:
        trace, about = self.trace(), self.about
        told = {"title": about.title, "caption": about.caption, "credit": self.credit, "example": self.name}
        return Session(
            trace=trace,
            methods=methods_in(trace),
            source=Source(origin=origin, model=self.answering, **told),
            right=self.right,
            variation=self.variation,
            ablation=self.ablation,
        )

    def trace(self) -> Trace:
        """With SQuARe's text if it is on this machine by now. Never waits for a download."""
        demos = self.sealed.demos
        for split in pools.splits_of(demo.id for demo in demos.demos) if demos else ():
            if downloads.available(pools.square_file(split)):
                return unseal(self.sealed, False, None, {pair.id: pair for pair in pools.square_pairs(split)})
        trace = self.sealed
        if demos and any(demo.source == "square" for demo in demos.demos):
            trace = trace.add(demos.model_copy(update={"note": _NO_SQUARE}))
        return unseal(trace, False, None, {})

    def _model(self, role: str) -> str:
        return self.models[role].partition("@")[0].rpartition("/")[2]


def from_case(case: Case, name: str = "") -> Example:
    trace = case.trace()
    title = shorten(case.note or case.asked.text, 70, placeholder="\u2026")
    caption = "" if title == case.note else case.note
    return Example(name, Candidate(prompt=case.question, title=title, caption=caption), {}, trace, case)


def from_casebook(path: Path) -> dict[str, Example]:
    if not (cases := casebook.read(text.load(path))):
        raise DecapError(f"{path.name} holds no cases.")
    return {f"case-{number}": from_case(case, f"case-{number}") for number, case in enumerate(cases, 1)}


def candidates() -> dict[str, Candidate]:
    listed = yaml.safe_load(PROMPTS.read_text(encoding="utf-8"))
    return {name: Candidate(**fields) for name, fields in listed.items()}


def load() -> dict[str, Example]:
    """The examples that the page shows. It opens on the first."""
    if not RECORDING.exists():
        return {}
    recording = Recording.model_validate_json(RECORDING.read_bytes())
    return {
        name: Example(
            name,
            about,
            recording.models,
            recording.traces[name],
            None,
            recording.variations.get(name),
            recording.ablations.get(name, {}),
        )
        for name, about in candidates().items()
        if about.outcome and name in recording.traces
    }


def menu(examples: dict[str, Example]) -> str:
    groups = [
        (outcome, heading, found)
        for outcome, heading in [*OUTCOMES.items(), (None, "From a casebook")]
        if (found := [example for example in examples.values() if example.about.outcome == outcome])
    ]
    return render("playground/gallery.html", groups=groups, kinds=_KINDS)
