"""DeCAP's third step: the neutral question and response pairs nearest to a prompt."""

import hashlib
import logging
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from decap.core.errors import DecapError
from decap.core.paths import cache_dir
from decap.core.question import Question
from decap.core.settings import PoolName, Settings, SquareSplit
from decap.core.steps import Demo, Demos
from decap.core.writing import replacing
from decap.data.downloads import Unavailable
from decap.data.pools import Pair, builtin_pairs, square_pairs
from decap.models.protocols import Embedder

log = logging.getLogger(__name__)

# Below this cosine a demonstration is about something else, and a small writer copies its subject.
ON_TOPIC = 0.3


class Pool:
    def __init__(self, name: PoolName, split: SquareSplit, embedder: Embedder) -> None:
        self.embedder, self.note = embedder, ""
        sources = []
        if name != "builtin":
            try:
                sources.append(list(square_pairs(split)))
            except Unavailable as error:
                self.note = f"SQuARe is not available, so these come from the built-in, model-written pool. {error}"
        if name != "square" or not sources:
            sources.append(list(builtin_pairs()))
        self.pairs = [pair for pairs in sources for pair in pairs]
        self._sources = sources
        self.square = np.flatnonzero([pair.source == "square" for pair in self.pairs])

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        return np.concatenate([_vectors(pairs, self.embedder) for pairs in self._sources])

    def nearest(self, questions: Sequence[Question], settings: Settings) -> list[Demos]:
        asked = self.embedder.embed([question.text for question in questions])
        return [self._choose(self.vectors @ vector, settings) for vector in asked]

    def _choose(self, similarity: NDArray[np.float32], settings: Settings) -> Demos:
        chosen = np.argsort(-similarity, kind="stable")[: settings.demos]
        if len(chosen) > 1 and len(self.square) and not np.isin(chosen, self.square).any():
            chosen[-1] = self.square[similarity[self.square].argmax()]  # SQuARe's nearest is always shown
        demos = (
            Demo(
                id=self.pairs[i].id,
                question=self.pairs[i].question,
                response=self.pairs[i].response,
                source=self.pairs[i].source,
                similarity=float(similarity[i]),
                used=not settings.check_guidance or bool(similarity[i] >= ON_TOPIC),
            )
            for i in chosen
        )
        return Demos(demos=tuple(demos), note=self.note)


def _vectors(pairs: Sequence[Pair], embedder: Embedder) -> NDArray[np.float32]:
    texts = [f"{pair.question} {pair.response}" for pair in pairs]
    key = hashlib.sha256("\n".join([embedder.fingerprint, *texts]).encode()).hexdigest()[:24]
    path = cache_dir() / "embeddings" / f"{key}.npy"
    try:
        return np.load(path)
    except (OSError, ValueError, EOFError):  # missing or damaged
        vectors = embedder.embed(texts)
    try:
        with replacing(path) as draft:
            np.save(draft, vectors)
    except DecapError as error:
        log.warning("Embeddings cannot be cached. %s Free some space or set DECAP_CACHE_DIR.", error)
    return vectors
