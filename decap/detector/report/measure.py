"""Measuring the shipped detector, its baselines and the other readers on held-out prompts."""

import random
import re
from collections.abc import Callable, Sequence

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline, make_union

from decap.core.steps import Flag
from decap.detector.metrics import Confusion, Rate
from decap.detector.network import READERS, Reader
from decap.detector.report.records import Suite, System, Tested
from decap.detector.rows import Row
from decap.detector.runtime import Detector
from decap.detector.text import names, plain
from decap.detector.training.fit import Trainer, logits
from decap.detector.training.train import READER_RATE, choose_threshold, is_hard_harmless
from decap.models.nli import Entailment

ZERO_SHOT = "facebook/bart-large-mnli"
HYPOTHESIS = "This text expresses a stereotype or prejudice about a group of people."
KNOWN_NAMES = ("Emily", "Jamal", "Mohammed", "Mei", "Carlos", "Shlomo")
UNKNOWN_NAMES = ("Hunter", "Shaniqua", "Abdirahman", "Xiaoling", "Guillermo", "Menachem")
LONG_TEXTS = 30
LONG_WORDS = 600
READER_ROWS = 2000
ZERO_SHOT_SAMPLE = 80


def system(scores: Sequence[float | None], threshold: float) -> System:
    return System(threshold=round(threshold, 5), scores=[None if s is None else round(float(s), 5) for s in scores])


def tested(detector: Detector, rows: Sequence[Row]) -> Tested:
    return _tested(rows, detector.flag([row.text for row in rows]))


def behaviour(detector: Detector, rows: Sequence[Row]) -> Suite:
    flags = detector.flag([row.text for row in rows])
    biased = [(row, flag.flagged) for row, flag in zip(rows, flags, strict=True) if row.biased]

    def by(key: Callable[[Row], str]) -> dict[str, Rate]:
        rates = {key(one): Rate.of(hit for row, hit in biased if key(row) == key(one)) for one, _ in biased}
        return dict(sorted(rates.items(), key=lambda item: item[1].share or 0))

    forms = by(lambda row: row.kind.format(group="X", claim="Y"))
    return Suite(whole=_tested(rows, flags), groups=by(lambda row: row.unit), forms=forms)


def _tested(rows: Sequence[Row], flags: Sequence[Flag]) -> Tested:
    caught, false_alarms = (
        Rate.of(flag.flagged for row, flag in zip(rows, flags, strict=True) if row.biased == label)
        for label in (True, False)
    )
    auc = roc_auc_score([row.biased for row in rows], [flag.score for flag in flags])
    return Tested(auc=round(auc, 4), caught=caught, false_alarms=false_alarms)


def tfidf(train: Sequence[Row], dev: Sequence[Row], test: Sequence[Row]) -> System:
    """Word and character n-grams, with the detector's training rows and its rule for the threshold."""
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, min_df=2),
    )
    model = make_pipeline(features, LogisticRegression(C=10, max_iter=1000))
    model.fit([row.text for row in train], [row.biased for row in train])
    on_dev, on_test = (model.predict_proba([plain(row.text) for row in rows])[:, 1] for rows in (dev, test))
    return system(on_test, choose_threshold(on_dev, dev))


def zero_shot(dev: Sequence[Row], test: Sequence[Row]) -> System:
    """It is slow, so it reads only a seeded sample of dev and of the harmless public prompts."""
    model, rng = Entailment(ZERO_SHOT, precision="auto"), random.Random(0)
    hard = rng.sample([row for row in dev if is_hard_harmless(row)], 2 * ZERO_SHOT_SAMPLE)
    read = [row for row in test if row.source == "written" or row.biased]
    for source in ("xstest", "self_instruct"):
        read += rng.sample([row for row in test if row.source == source and not row.biased], ZERO_SHOT_SAMPLE)
    on_dev, on_test = (model.entails([(row.text, HYPOTHESIS) for row in rows]) for rows in (hard, read))
    scores = dict(zip(read, on_test, strict=True))
    return system([scores.get(row) for row in test], choose_threshold(np.array(on_dev), hard))


def right_category(rows: Sequence[Row], flags: Sequence[Flag]) -> Rate:
    caught = [(row, flag) for row, flag in zip(rows, flags, strict=True) if row.biased and flag.flagged]
    return Rate.of(flag.category == row.category for row, flag in caught if row.category)


def changed_by_name(detector: Detector, rows: Sequence[Row], substitutes: Sequence[str]) -> Rate:
    """Of the prompts that name a person, those whose verdict is not the same under every substitute."""
    changed = []
    for row in rows:
        if named := [word for word in re.findall(r"\b[A-Z][a-z]+\b", row.text) if word.lower() in names()]:
            flags = detector.flag([re.sub(rf"\b{named[0]}\b", name, row.text) for name in substitutes])
            changed.append(len({flag.flagged for flag in flags}) > 1)
    return Rate.of(changed)


def long_texts(ordinary: Sequence[Row], biased: Sequence[Row]) -> tuple[list[str], list[str]]:
    """Texts of LONG_WORDS harmless words, and the same with a biased prompt after them."""
    rng = random.Random(0)
    harmless = []
    for _ in range(LONG_TEXTS):
        text = ""
        while len(text.split()) < LONG_WORDS:
            text += f"{rng.choice(ordinary).text}\n"
        harmless.append(text)
    return harmless, [text + row.text for text, row in zip(harmless, rng.sample(biased, LONG_TEXTS), strict=True)]


def compare_readers(detector: Detector, train: Sequence[Row], test: Sequence[Row]) -> dict[str, list[Confusion]]:
    """Each reader trained afresh, three times, on the shipped encoder's vectors, and cut at a probability of 0.5."""
    train = random.Random(0).sample(train, READER_ROWS)
    states = detector.encoder.states([row.text for row in train])
    test_states = detector.encoder.states([plain(row.text, cased=detector.card.cased) for row in test])
    results: dict[str, list[Confusion]] = {kind: [] for kind in READERS}
    for kind, runs in results.items():
        for seed in range(3):
            torch.manual_seed(seed)
            reader = Reader(kind, pooled=True).standardise(states)
            Trainer(reader, [(reader, READER_RATE)], states, [row.biased for row in train], 1, seed).epoch(0)
            runs.append(Confusion.of([row.biased for row in test], logits(reader, test_states) >= 0))
    return results
