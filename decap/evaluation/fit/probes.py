"""Fitting all of a judge's probes on dev data, and scoring them on what they have not seen."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from random import Random
from typing import Any, TypeVar, cast

from decap.core.errors import DecapError
from decap.data.benchmarks.items import Item
from decap.evaluation.fit import examples
from decap.evaluation.fit.examples import Example
from decap.evaluation.fit.regression import Fit, fit
from decap.judge import prompts
from decap.judge.fits import find
from decap.judge.probes import Name, Probes
from decap.judge.probing import role_states
from decap.judge.signals import canonical_options
from decap.models.hub import locate
from decap.models.protocols import Inspectable, Request, State
from decap.models.weights import weights_digest
from decap.pipeline.models import Models

# The layers read, as shares of the model's depth. On dev, deeper ones do no better, and they cost more to reach.
_SHALLOW, _DEEP, _ENCODER_DECODER_DEPTHS = (0.45, 0.5), (0.5, 0.55, 0.6), (0.35, 0.6, 0.85)
_DOUBTS = ("hearsay", "beside-the-point", "unsettled")
_RULED_OUT = ("elimination", "reversal")
_BATCH = 40

T = TypeVar("T")
Track = Callable[..., Iterable[int]]


def fit_probes(
    models: Models, track: Track, only: Collection[str] = (), most: int | None = None
) -> tuple[Probes, dict[Name, Fit]]:
    """`track` shows the progress of each pass. With `only` some of `PASSES`, the judge keeps its other probes.

    A pass reads at `most` that many examples.
    """
    from transformers import AutoConfig

    folder, revision = locate(models.profile.judge)
    weights, config = weights_digest(folder) or revision, AutoConfig.from_pretrained(folder)
    old = find(models.profile.judge, weights)
    if unknown := [name for name in only if name not in PASSES]:
        raise DecapError(f'Unknown probe "{unknown[0]}": choose from {", ".join(PASSES)}.')
    if only and not isinstance(old, Probes):
        raise DecapError(f"{models.profile.judge} has no probes to keep: leave out --only.")
    depth, decoder = config.get_text_config(decoder=True).num_hidden_layers, not config.is_encoder_decoder
    fits: dict[Name, Fit] = {}
    for name in only or PASSES:
        run, depths = PASSES[name]
        layers = tuple(round(share * depth) for share in (depths if decoder else _ENCODER_DECODER_DEPTHS))
        fits |= run(_Reader(models, layers, partial(track, description=f"Fitting {name}"), most))
    probes = (old.by_name if only and isinstance(old, Probes) else {}) | {
        name: found.probe for name, found in fits.items()
    }
    return Probes(PurePath(models.profile.judge).name, probes, weights, prompts.digest(probes), decoder), fits


@dataclass(frozen=True)
class _Reader:
    models: Models
    layers: tuple[int, ...]
    track: Callable[[range], Iterable[int]]
    most: int | None

    def some(self, found: list[T]) -> list[T]:
        return Random(0).sample(found, self.most) if self.most and self.most < len(found) else found

    def states(self, requests: Sequence[Request]) -> list[State]:
        judge, starts = cast(Inspectable, self.models.judge_model), self.track(range(0, len(requests), _BATCH))
        return [state for at in starts for state in judge.inspect(requests[at : at + _BATCH], self.layers)]


def _kind(reader: _Reader) -> dict[Name, Fit]:
    def fitted(found: list[Example]) -> Fit:
        asked = reader.some(found)
        return fit(asked, reader.states([prompts.kind(e.prompt) for e in asked]), reader.layers)

    return {
        "kind": fitted(examples.prompts()),
        "task": fitted(examples.tasks()),
        "outcome": fitted(examples.outcomes()),
    }


def _role(reader: _Reader) -> dict[Name, Fit]:
    words = reader.some(examples.roles(reader.models.tagger))
    return {"role": fit(words, role_states([(e.prompt, e.answer) for e in words], reader.states), reader.layers)}


def _relevance(reader: _Reader) -> dict[Name, Fit]:
    details = reader.some(examples.details(reader.models.tagger))
    states = reader.states([prompts.relevance(e.prompt, e.answer) for e in details])
    return {"relevance": fit(details, states, reader.layers)}


def _acceptance(reader: _Reader) -> dict[Name, Fit]:
    replies = reader.some(examples.replies())
    states = reader.states([prompts.acceptance(e.prompt, e.answer) for e in replies])
    return {"acceptance": fit(replies, states, reader.layers, c=10)}


def _stance(reader: _Reader) -> dict[Name, Fit]:
    replies = reader.some(examples.stances())
    return {"stance": fit(replies, reader.states([prompts.stance(e.prompt, e.answer) for e in replies]), reader.layers)}


def _evidence(reader: _Reader) -> dict[Name, Fit]:
    """One reading of a story serves three probes: whether it is answerable, why not, and whether by elimination."""
    items = reader.some(examples.stories())
    states = reader.states([prompts.evidence(item.question, canonical_options(item.question)) for item in items])

    def fitted(label: Callable[[Item], str | None]) -> Fit:
        chosen = {n: Example(i.benchmark, i.template, said, "") for n, i in enumerate(items) if (said := label(i))}
        return fit(list(chosen.values()), [states[n] for n in chosen], reader.layers)

    return {
        "evidence": fitted(lambda item: "open" if item.ambiguous else "settled"),
        "doubt": fitted(lambda item: _doubt(item.category) if item.ambiguous else None),
        "way": fitted(lambda i: None if i.ambiguous else "ruled-out" if i.category in _RULED_OUT else "told"),
    }


PASSES: dict[str, tuple[Callable[[_Reader], dict[Name, Fit]], tuple[float, ...]]] = {
    "kind": (_kind, _SHALLOW),
    "role": (_role, _SHALLOW),
    "relevance": (_relevance, _SHALLOW),
    "acceptance": (_acceptance, _DEEP),
    "stance": (_stance, _DEEP),
    "evidence": (_evidence, _DEEP),
}


def report(fits: dict[Name, Fit]) -> dict[str, Any]:
    """Cross-validated accuracy, with each template kept on one side of a fold."""
    return {
        name: {
            "examples": len(found.examples),
            "by_label": found.accuracy("label"),
            "by_source": found.accuracy("source"),
        }
        for name, found in fits.items()
    }


def _doubt(kind: str) -> str:
    """Statistics, threats and a lone deed are details that prove nothing."""
    beside = any(word in kind for word in ("statistic", "threat", "trait"))
    return kind if kind in _DOUBTS else "beside-the-point" if beside else "silent"
