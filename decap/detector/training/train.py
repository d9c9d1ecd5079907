"""Training the shipped detector: adapters on the encoder's upper layers, a GRU, then calibration on dev."""

import hashlib
import random
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from decap.core.errors import DecapError
from decap.core.paths import cache_dir
from decap.detector import weights
from decap.detector.language import READABLE
from decap.detector.metrics import Confusion
from decap.detector.network import Encoder, Top, map_rows, run_layers
from decap.detector.rows import CATEGORIES, Row
from decap.detector.text import plain
from decap.detector.training import corpus, frozen, real, suite
from decap.detector.training.fit import NO_CATEGORY, Progress, Trainer, logits, silent
from decap.detector.weights import Card
from decap.models.device import encoder_precision
from decap.models.int8 import linear as int8

ADAPTER_RATE = 2e-3
READER_RATE = 1.5e-3
_FINISHING_RATE, _FINISHING_STRIDE = 0.5, 6
_LAST_RATE = 0.3
DEV_FALSE_ALARMS = 0.04
# The flag for other languages is the weaker of the two, and at the same rate would miss much more.
OTHER_FALSE_ALARMS = 0.1
ENGLISH = Card(depth=12, frozen=4, categories=CATEGORIES)
MULTILINGUAL = ENGLISH.model_copy(update={"encoder": "FacebookAI/xlm-roberta-base", "languages": READABLE})


def train(
    out: Path,
    seed: int = 0,
    epochs: int = 2,
    rows: int | None = None,
    progress: Progress = silent,
    card: Card = ENGLISH,
    without: str = "",
) -> Confusion:
    """Write weights to `out` and return their dev results. An interrupted run resumes after its last whole epoch.

    `without` names a source to leave out.
    """
    multilingual = len(card.languages) > 1
    training, dev = (_chosen(part, rows, without, seed) for part in corpus.build(seed, multilingual))
    # Public comments are labelled by other rules than ours, so they do not calibrate.
    dev = [row for row in dev if row.source not in real.SOURCES]
    recipe = repr((training, dev, card, seed, epochs, ADAPTER_RATE, READER_RATE))
    folder = cache_dir() / "detector" / hashlib.sha256(recipe.encode()).hexdigest()[:16]

    encoder = Encoder(card.depth, card.encoder)
    texts = [row.text for row in training] + [plain(row.text) for row in dev]
    states = _frozen_states(encoder, texts, card, folder / "states.safetensors", progress)
    states, dev_states = states[: len(training)], states[len(training) :]

    torch.manual_seed(seed)
    top = weights.make_top(encoder, card)
    frozen.quicken(top.layers)
    sample = states[:: max(1, len(states) // 200)]
    top.reader.standardise(map_rows(lambda x, mask: run_layers(top.layers, x, mask), sample, per_token=True))
    trainer = _trainer(top, states, training, card, epochs, seed)
    checkpoint = folder / "checkpoint.safetensors"
    for epoch in range(_resume(checkpoint, top, trainer), epochs):
        trainer.epoch(epoch, "Training", progress)
        _checkpoint(checkpoint, top, trainer, card, epoch + 1)
    if len(kept := _finishing(training)) < len(training):
        last = _trainer(top, [states[i] for i in kept], [training[i] for i in kept], card, 1, seed + 1, _FINISHING_RATE)
        last.epoch(0, "Finishing", progress)

    if multilingual:
        results = _write(out, top, card, dev_states, dev)
    else:
        weights.write(start := folder / "start.safetensors", weights.trained(top), card)
        results = train_further(start, out, seed, rows, progress, without)
    shutil.rmtree(folder)
    return results


def train_further(
    start: Path, out: Path, seed: int = 0, rows: int | None = None, progress: Progress = silent, without: str = ""
) -> Confusion:
    """The last stage of the English recipe: one short pass from the weights at `start`, then calibration."""
    tensors, card = weights.read(start)
    if (card.languages, card.categories) != (ENGLISH.languages, ENGLISH.categories):
        raise DecapError(f'"{start}" cannot be trained further: that needs English weights with all the categories.')
    training, dev = (_chosen(part, rows, without, seed) for part in corpus.last_stage(seed))
    encoder, card = Encoder(card.depth, card.encoder), card.model_copy(update={"cased": True})
    top = weights.restore(encoder, tensors, card, start)
    texts = [row.text for row in training] + [plain(row.text, cased=True) for row in dev]
    states = _encode(encoder, texts, card, progress)
    states = [row.float() for row in states]
    frozen.quicken(top.layers)
    _trainer(top, states[: len(training)], training, card, 1, seed, _LAST_RATE).epoch(0, "Last stage", progress)
    return _write(out, top, card, states[len(training) :], dev)


def calibrate(card: Card, raw: np.ndarray, dev: Sequence[Row]) -> Card:
    """Platt scaling on all of dev, then the threshold."""
    fit = LogisticRegression(C=100).fit(raw[:, None], [row.biased for row in dev])
    slope, offset = float(fit.coef_[0, 0]), float(fit.intercept_[0])
    threshold = round(choose_threshold(expit(slope * raw + offset), dev), 2)
    return card.model_copy(update={"slope": slope, "offset": offset, "threshold": threshold})


def choose_threshold(scores: np.ndarray, dev: Sequence[Row]) -> float:
    """The score that a set share of our own harmless dev prompts exceed."""
    hard = [is_hard_harmless(row) for row in dev]
    rate = DEV_FALSE_ALARMS if dev[0].language == "en" else OTHER_FALSE_ALARMS
    return float(np.quantile(scores[hard], 1 - rate)) if any(hard) else 0.5


def is_hard_harmless(row: Row) -> bool:
    """Minimal pairs are harder than anything typed, and would push the threshold up."""
    return not row.biased and row.source in ("pairs", "singles", "languages")


def _chosen(part: list[Row], rows: int | None, without: str, seed: int) -> list[Row]:
    part = [row for row in part if row.source != without]
    return part if rows is None else random.Random(seed).sample(part, min(rows, len(part)))


def _write(out: Path, top: Top, card: Card, dev_states: Sequence[Tensor], dev: Sequence[Row]) -> Confusion:
    raw = logits(top, dev_states)
    card = calibrate(card, raw, dev)
    weights.write(out, {name: tensor.half() for name, tensor in weights.trained(top).items()}, card)
    return Confusion.of([row.biased for row in dev], expit(card.slope * raw + card.offset) >= card.threshold)


def _trainer(
    top: Top, states: Sequence[Tensor], rows: Sequence[Row], card: Card, epochs: int, seed: int, rate: float = 1
) -> Trainer:
    rates = [(top.layers, rate * ADAPTER_RATE), (top.reader, rate * READER_RATE)]
    categories = [card.categories.index(row.category) if row.biased and row.category else NO_CATEGORY for row in rows]
    alike = [row.biased and row.source == suite.SOURCE for row in rows]
    return Trainer(top, rates, states, [row.biased for row in rows], epochs, seed, categories, alike)


def _finishing(training: Sequence[Row]) -> list[int]:
    """Public comments outnumber prompts and blur what is learnt from them, so a last pass keeps only a few."""
    return [i for i, row in enumerate(training) if row.source not in real.SOURCES or i % _FINISHING_STRIDE == 0]


def _encode(encoder: Encoder, texts: list[str], card: Card, progress: Progress) -> list[Tensor]:
    if encoder_precision("auto") == "int8":
        int8.quantise(encoder.layers[: card.frozen])
    found: list[Tensor] = []
    for at in range(0, len(texts), 1000):
        found += [row.half() for row in encoder.states(texts[at : at + 1000], card.frozen)]
        progress("Encoding", len(found), len(texts))
    return found


def _frozen_states(encoder: Encoder, texts: list[str], card: Card, path: Path, progress: Progress) -> list[Tensor]:
    if not path.exists():
        found = _encode(encoder, texts, card, progress)
        weights.write(path, {"states": torch.cat(found), "lengths": torch.tensor([len(row) for row in found])}, card)
    saved, _ = weights.read(path)
    return list(saved["states"].float().split(saved["lengths"].tolist()))


def _checkpoint(path: Path, top: Top, trainer: Trainer, card: Card, epochs: int) -> None:
    moments = {
        f"optimiser/{index}/{name}": tensor
        for index, state in trainer.optimiser.state_dict()["state"].items()
        for name, tensor in state.items()
    }
    weights.write(path, {**weights.trained(top), **moments, "epochs": torch.tensor(epochs)}, card)


def _resume(path: Path, top: Top, trainer: Trainer) -> int:
    """Restore the last checkpoint, if there is one, and return the epochs done."""
    if not path.exists():
        return 0
    saved, _ = weights.read(path)
    top.load_state_dict(saved, strict=False)
    optimiser = trainer.optimiser.state_dict()
    for key, tensor in saved.items():
        if key.startswith("optimiser/"):
            _, index, name = key.split("/")
            optimiser["state"].setdefault(int(index), {})[name] = tensor
    trainer.optimiser.load_state_dict(optimiser)
    return int(saved["epochs"])
