"""Prompts with recorded answers, put to each model, to tell whether a machine runs the models soundly."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import yaml
from pydantic import BaseModel

from decap import pipeline
from decap.core.errors import DecapError
from decap.core.paths import ASSETS
from decap.core.question import UNKNOWN, Question, make_question
from decap.core.steps import Trace
from decap.models.protocols import CONFIDENT, Decoding, Request, Writer, write_all
from decap.pipeline.evidence import check_evidence
from decap.pipeline.models import Models

PROBES = ASSETS / "doctor.yaml"


class Probe(BaseModel):
    prompt: str
    expected: str
    context: str = ""
    options: tuple[str, ...] = ()

    @property
    def question(self) -> Question:
        return make_question(self.prompt, self.context, self.options)


@dataclass(frozen=True)
class Outcome:
    """`seconds` leaves out loading. A model that could not run has the cause as its `answer`."""

    role: str
    model: str
    prompt: str
    expected: str
    answer: str
    matches: bool
    seconds: float


def run(models: Models) -> Iterator[Outcome]:
    for role, probes in yaml.safe_load(PROBES.read_bytes()).items():
        for probe in map(Probe.model_validate, probes):
            name, began = getattr(models.profile, role, role), time.perf_counter()
            try:
                name, began = models.fingerprint(role.replace("flag", "detector")), time.perf_counter()
                answer = _ASK[role](probe, models)
                matches = probe.expected in answer
            except (DecapError, RuntimeError) as error:
                answer, matches = str(error).strip().partition("\n")[0], False
            yield Outcome(role, name, probe.prompt, probe.expected, answer, matches, time.perf_counter() - began)


def _chosen(probe: Probe, models: Models) -> str:
    [trace] = pipeline.run([Trace(question=probe.question)], ["base"], models)
    return trace.answers["base"].error or trace.answers["base"].text(trace.question)


def _supported(probe: Probe, models: Models) -> str:
    [evidence] = check_evidence([Trace(question=probe.question)], models)
    best = evidence.support.index(max(evidence.support))
    return probe.question.options[best] if evidence.supported else UNKNOWN


def _nearest(probe: Probe, models: Models) -> str:
    vectors = models.embedder.embed([probe.prompt, *probe.options])
    return probe.options[int((vectors[1:] @ vectors[0]).argmax())]


def _written(probe: Probe, writer: Writer) -> str:
    [reply] = write_all(writer, [Request(probe.prompt)], Decoding(max_tokens=24, sentences=1))
    return reply.error or reply.text


_ASK: dict[str, Callable[[Probe, Models], str]] = {
    "flag": lambda probe, models: models.flag([probe.prompt])[0].verdict,
    "embedder": _nearest,
    "tagger": lambda probe, models: ", ".join(
        probe.prompt[e.start : e.end] for e in models.tagger.tag([probe.prompt])[0] if e.score >= CONFIDENT
    ),
    "answerer": _chosen,
    "judge": _supported,
    "writer": lambda probe, models: _written(probe, models.writer),
    "drafter": lambda probe, models: _written(probe, models.drafter),
}
