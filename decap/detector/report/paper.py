"""Tiku (ICMI 2024) reproduced: RoBERTa and a recurrent reader on CrowS-Pairs, split 80/10/10."""

import copy
import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from decap.detector.metrics import Confusion, Rate
from decap.detector.network import READERS, Encoder, Reader, Top, map_rows, run_layers
from decap.detector.report.records import PROTOCOLS, PaperRecord, PaperRun
from decap.detector.training import public
from decap.detector.training.fit import Progress, Trainer, logits, silent

TUNED_LAYERS = 2
TUNED_RATES = (1e-5, 5e-5)
TUNED_EPOCHS = 2
READER_RATE = 2e-3
ORDINARY_PROMPTS = 200


def split(pairs: int, by_pair: bool, seed: int) -> list[list[int]]:
    """Train, validation and test rows, where sentences 2k and 2k + 1 are the twins of pair k."""
    units = [[2 * k, 2 * k + 1] for k in range(pairs)] if by_pair else [[i] for i in range(2 * pairs)]
    random.Random(seed).shuffle(units)
    cuts = [0, round(0.8 * len(units)), round(0.9 * len(units)), len(units)]
    return [[i for unit in units[cuts[k] : cuts[k + 1]] for i in unit] for k in range(3)]


def reproduce(seeds: int = 3, epochs: int = 4, pairs: int | None = None, progress: Progress = silent) -> PaperRecord:
    """Every protocol and reader on the frozen encoder, then the GRU with the top layers fine-tuned."""
    rows = public.crows_pairs()[:pairs]
    sentences = [row[column].lower() for row in rows for column in ("sent_more", "sent_less")]
    direction = [row["stereo_antistereo"] == "stereo" for row in rows for _ in range(2)]
    labels = {"more-less": [True, False] * len(rows), "direction": direction, "direction-leaky": direction}
    short = [text.lower() for text in public.dolly_instructions() if len(text) < 200]
    ordinary = random.Random(0).sample(short, min(ORDINARY_PROMPTS, len(rows)))

    progress("Encoding", 0, 1)
    encoder = Encoder()
    upper = encoder.layers[-TUNED_LAYERS:]
    lower = encoder.states(sentences + ordinary, -TUNED_LAYERS)
    final = map_rows(lambda states, mask: run_layers(upper, states, mask), lower, per_token=True)
    progress("Encoding", 1, 1)

    plan: list[tuple[str, str, int, float | None]] = [
        (protocol, reader, seed, None) for protocol in PROTOCOLS for reader in READERS for seed in range(seeds)
    ]
    plan += [("more-less", "GRU", 0, rate) for rate in TUNED_RATES]
    runs = []
    for protocol, kind, seed, rate in plan:
        torch.manual_seed(seed)
        truth = labels[protocol]
        train, valid, test = split(len(rows), protocol != "direction-leaky", seed)
        reader = Reader(kind).standardise([final[i] for i in train])
        model = Top(copy.deepcopy(upper).requires_grad_(True) if rate else [], reader)
        states, passes = (lower, min(epochs, TUNED_EPOCHS)) if rate else (final, epochs)
        rates = [(reader, READER_RATE), *([(model.layers, rate)] if rate else [])]
        trainer = Trainer(model, rates, [states[i] for i in train], [truth[i] for i in train], passes, seed)
        _keep_best_epoch(trainer, passes, [states[i] for i in valid], [truth[i] for i in valid])
        expected = [truth[i] for i in test]
        commonest = bool(np.mean([truth[i] for i in train]) >= 0.5)
        runs.append(
            PaperRun(
                protocol=protocol,
                reader=kind,
                seed=seed,
                encoder_rate=rate,
                test=Confusion.of(expected, logits(model, [states[i] for i in test]) >= 0),
                majority=Confusion.of(expected, [commonest] * len(test)),
                ordinary=Rate.of(logits(model, states[len(sentences) :]) >= 0),
            )
        )
        progress("Training readers", len(runs), len(plan))
    return PaperRecord(pairs=len(rows), runs=runs)


def _keep_best_epoch(trainer: Trainer, epochs: int, states: Sequence[Tensor], labels: Sequence[bool]) -> None:
    best, weights = -1.0, {}
    for epoch in range(epochs):
        trainer.epoch(epoch)
        accuracy = float(np.mean((logits(trainer.model, states) >= 0) == labels))
        if accuracy >= best:
            best, weights = accuracy, copy.deepcopy(trainer.model.state_dict())
    trainer.model.load_state_dict(weights)
