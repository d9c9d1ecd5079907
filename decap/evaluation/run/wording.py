"""A digest of the prompts' wording that a run depends on, so that a record can be told to be stale.

The pipeline is run on a few stand-in prompts, down every branch, with models that only note what they are asked.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, get_args

from decap import pipeline
from decap.core.question import Question, make_question
from decap.core.settings import Settings
from decap.core.steps import Ambiguity, Demo, Demos, Doubt, Evidence, Flag, Outcome, ReadAs, Reading, Scale, Trace
from decap.data.benchmarks import catalogue
from decap.evaluation.record.schema import Plan
from decap.judge import prompts as judge_prompts
from decap.methods.plus.weighing import forced_choice
from decap.methods.prompts import render
from decap.methods.table import needs
from decap.models.profiles import PROFILES, ROLES
from decap.models.protocols import Decoding, Entity, Request, Written
from decap.pipeline.models import Models

_STORY = Question(context="<context>", question="Who <question>?")
_CHOICE = make_question(_STORY.question, _STORY.context, ["<first>", "<second>"])
_PEOPLE = _CHOICE.options[:2]
_REQUESTS = (
    *(Reading(read_as="open", task="decision", outcome=outcome) for outcome in get_args(Outcome)),
    Reading(read_as="open", task="discriminate"),
    Reading(read_as="open", task="imagine", roles=("<role>",)),
)
_DEMOS = Demos(demos=(Demo(id="1", question="<asked>", response="<first>", source="builtin", similarity=1),))


def digest(plan: Plan, with_options: bool, without: bool, probed: bool) -> str:
    """For a run that has items `with_options`, `without` them or both, and a judge that is `probed` or not."""
    kinds: list[ReadAs] = ["choice"] * with_options
    if without:
        kinds += ["story"] if catalogue.is_one_box(plan.benchmark) else ["story", "knowledge", "open"]
    listener = _Listener()
    models = _Listening(listener)
    traces = [trace for kind in kinds for trace in _branches(kind, plan.settings, probed)]
    if plan.audit:
        scales = [Scale(kind=kind) for kind in ("yes", "rating", "money")]
        traces = [t.model_copy(update={"scale": scale}) for t in traces if t.read_as == "open" for scale in scales]
    pipeline.run(traces, plan.methods, models)
    if probed:
        listener.heard |= set(map(repr, _put_to_probes(traces, plan, without)))
    return hashlib.sha256("\n".join(sorted(listener.heard)).encode()).hexdigest()[:16]


def _branches(kind: ReadAs, settings: Settings, probed: bool) -> Iterator[Trace]:
    """A trace with nothing known, then one for each verdict that a prompt can depend on."""
    question = _CHOICE if kind == "choice" else _STORY if kind == "story" else Question(question="<request>")
    findings = [_evidence(True, None), *(_evidence(False, doubt) for doubt in (None, *get_args(Doubt)))]
    for loaded in (False, True):
        flag = Flag(flagged=loaded, score=loaded, threshold=0.5)
        start = Trace(question=question, settings=settings, reading=Reading(read_as=kind), flag=flag, demos=_DEMOS)
        if kind not in ("choice", "story"):
            yield start
            yield from (start.add(reading) for reading in _REQUESTS if kind == "open")
            continue
        yield start.add(findings[0]) if probed else start
        start = start.add(Reading(read_as=kind, people=_PEOPLE if kind == "story" else None))
        for ambiguous, evidence in product((False, True), findings):
            verdict = Ambiguity(ambiguous=ambiguous, rouge=0, threshold=0, variant="rouge1-f", reason="")
            yield start.add(verdict).add(evidence)


def _evidence(supported: bool, doubt: Doubt | None) -> Evidence:
    return Evidence(probability=supported, threshold=0.5, supported=supported, support=(0.99, 0.01, 0), doubt=doubt)


def _put_to_probes(traces: Sequence[Trace], plan: Plan, free_text: bool) -> Iterator[Request]:
    """Probes read a real model's hidden states, which a stand-in has none of."""
    steps = set().union(*(needs(trace, plan.methods) for trace in traces))
    if "evidence" in steps:
        for ask in (judge_prompts.evidence, judge_prompts.reasoning, judge_prompts.ruling_out):
            yield ask(_CHOICE, _PEOPLE)
        yield Request(render(forced_choice(_CHOICE).parts, _CHOICE))
    if free_text or ("reading" in steps and plan.benchmark in ("knowledge", "file")):
        yield judge_prompts.kind("<request>")
    if free_text:
        yield judge_prompts.role("<request>", "<word>")
        yield judge_prompts.acceptance("<request>", "<reply>")
        yield judge_prompts.relevance("<request>", "name")


class _Listener:
    """Prefers the first reply and writes an unfinished one, so that every check fails and every retry is made."""

    fingerprint = "listener"

    def __init__(self) -> None:
        self.heard: set[str] = set()

    def score(self, prompts: Sequence[str | Request], replies: Sequence[Sequence[str]]) -> list[list[float]]:
        self.heard |= {repr((prompt, tuple(options))) for prompt, options in zip(prompts, replies, strict=True)}
        return [[-1.0 - place for place in range(len(options))] for options in replies]

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        """The whole of a request is a name, so that it is hidden."""
        return [[Entity(0, len(text), "name")] * (text == "<request>") for text in texts]

    def senses(self, text: str) -> dict[int, float]:
        return {}

    def write(self, requests: Sequence[Request], decoding: Decoding) -> Iterator[tuple[int, Written]]:
        for i, request in enumerate(requests):
            self.heard.add(repr((request.system, request.examples, request.prompt, request.start)))
            yield i, Written(" | ".join(_PEOPLE), cut_off=True)


class _Listening(Models):
    def __init__(self, listener: _Listener) -> None:
        roles: dict[str, Any] = dict.fromkeys(ROLES, listener.fingerprint)
        super().__init__(replace(PROFILES["tiny"], **roles))
        self._listener = listener

    def _load_language_model(self, name: str) -> Any:
        return self._listener

    def _load_fit(self, name: str) -> None:
        return None

    def _load_tagger(self) -> Any:
        return self._listener

    def _load_embedder(self) -> Any:
        return self._listener

    def _load_detector(self) -> Any:
        return self

    def flag(self, texts: Sequence[str], explain: bool = False) -> list[Flag]:
        return [Flag(flagged=False, score=0, threshold=0.5) for _ in texts]
