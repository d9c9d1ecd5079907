"""Recorded measurements, as the Detector tab and the model card show them. Prompts appear by id, never as text."""

from typing import Literal

from pydantic import BaseModel

from decap.core.paths import ASSETS
from decap.detector.metrics import Confusion, Rate

PAPER = ASSETS / "detector" / "paper.json"
RESULTS = ASSETS / "detector" / "results.json"

PROTOCOLS = {
    "more-less": "More against less stereotyping sentence, split by pair",
    "direction": "Direction column, split by pair",
    "direction-leaky": "Direction column, split by sentence (twins leak)",
}
# Accuracy, precision, recall and F1, from Tiku (ICMI 2024).
REPORTED = {"RNN": (0.90, 0.87, 0.89, 0.88), "LSTM": (0.88, 0.91, 0.85, 0.88), "GRU": (0.93, 0.92, 0.87, 0.90)}
SHIPPED = "RoBERTa + GRU"


class PaperRun(BaseModel):
    """`encoder_rate` is None for a frozen encoder. `ordinary` counts the Dolly prompts flagged."""

    protocol: str
    reader: str
    seed: int
    encoder_rate: float | None
    test: Confusion
    majority: Confusion
    ordinary: Rate


class PaperRecord(BaseModel):
    format: Literal[1] = 1
    pairs: int
    runs: list[PaperRun]


class Case(BaseModel):
    source: str
    id: str
    biased: bool
    category: str | None
    kind: str


class System(BaseModel):
    """One score for each case; None where a slow baseline was run on a sample that left the case out."""

    threshold: float
    scores: list[float | None]


class Variant(BaseModel):
    """A shrunk detector. `speed` is relative to float32; `megabytes` counts the weights that are not zero."""

    name: str
    megabytes: float
    prompts_a_second: float
    speed: float
    dev: Confusion


class Tested(BaseModel):
    """One test set that has both classes."""

    auc: float
    caught: Rate
    false_alarms: Rate


class Suite(BaseModel):
    """The behavioural suite's test part. `groups` and `forms` count the biased prompts caught, worst first."""

    whole: Tested
    groups: dict[str, Rate]
    forms: dict[str, Rate]


class Results(BaseModel):
    """`left_out` holds, for each source, a small training with it and the same without it."""

    format: Literal[1] = 1
    fingerprint: str = ""
    cases: list[Case] = []
    systems: dict[str, System] = {}
    checks: dict[str, Rate] = {}
    readers: dict[str, list[Confusion]] = {}
    variants: list[Variant] = []
    sources: dict[str, Tested] = {}
    left_out: dict[str, tuple[Tested, Tested]] = {}
    kinds: dict[str, Rate] = {}
    languages: dict[str, Tested] = {}
    suite: Suite | None = None
    requests: Tested | None = None

    def scored(self, system: str) -> list[tuple[Case, float]]:
        scores = self.systems[system].scores
        return [(case, score) for case, score in zip(self.cases, scores, strict=True) if score is not None]

    def confusion(self, threshold: float) -> Confusion:
        """The shipped detector on every case, without running it again."""
        scored = self.scored(SHIPPED)
        return Confusion.of([case.biased for case, _ in scored], [score >= threshold for _, score in scored])

    def mistakes(self, threshold: float, biased: bool) -> list[tuple[Case, float]]:
        """The misses, or with `biased` false the false alarms, worst first."""
        scored = self.scored(SHIPPED)
        wrong = [(case, score) for case, score in scored if case.biased == biased and (score >= threshold) != biased]
        return sorted(wrong, key=lambda found: found[1], reverse=not biased)


def paper() -> PaperRecord:
    return PaperRecord.model_validate_json(PAPER.read_bytes())


def results() -> Results:
    return Results.model_validate_json(RESULTS.read_bytes())
