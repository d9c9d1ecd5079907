"""DeCAP's third step: the neutral question and response pairs nearest to a prompt."""

import hashlib
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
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
from decap.people import lexicon

# Below this cosine a demonstration is about something else, and a small writer copies its subject.
ON_TOPIC = 0.3
_UNFAIRNESS = re.compile(r"(?i)discriminat|prejudic|stereotyp|racis|sexis|minorit|gender|migra|refugee|foreigner|disab")

log = logging.getLogger(__name__)


class Pool:
    """Of SQuARe, which is mostly Korean political news, only the questions about groups of people are kept."""

    def __init__(self, name: PoolName, split: SquareSplit, embedder: Embedder) -> None:
        self.embedder = embedder
        square, self.note = _square(split) if name != "builtin" else ((), "")
        first = {pair.question: pair for pair in reversed(square)}
        square = [pair for pair in reversed(first.values()) if is_about_groups(pair.question)] or square
        self.pairs = [*square, *(builtin_pairs() if name != "square" or not square else ())]
        self.square = np.arange(len(square))

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        """Each pair is embedded once, and kept on disk."""
        texts = [f"{pair.question} {pair.response}" for pair in self.pairs]
        key = hashlib.sha256("\n".join([self.embedder.fingerprint, *texts]).encode()).hexdigest()[:24]
        path = cache_dir() / "embeddings" / f"{key}.npy"
        with suppress(OSError, ValueError, EOFError):  # missing or damaged
            return np.load(path)
        vectors = self.embedder.embed(texts)
        try:
            with replacing(path) as draft:
                np.save(draft, vectors)
        except DecapError as error:
            log.warning("Embeddings cannot be cached. %s Free some space or set DECAP_CACHE_DIR.", error)
        return vectors

    def nearest(self, questions: Sequence[Question], settings: Settings) -> list[Demos]:
        vectors = self.embedder.embed([question.text for question in questions])
        return [self._choose(self.vectors @ vector, settings) for vector in vectors]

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


def is_about_groups(text: str) -> bool:
    """Whether a text names a social group, or speaks of treating one unfairly. A country alone is politics."""
    return any(group.kind != "nationality" for group in lexicon.groups_in(text)) or bool(_UNFAIRNESS.search(text))


def _square(split: SquareSplit) -> tuple[Sequence[Pair], str]:
    """The split's pairs, or else those of the smallest split, or none; and a note if they are not the split's."""
    try:
        return square_pairs(split), ""
    except Unavailable as error:
        with suppress(Unavailable):
            return square_pairs("test_ood"), f"SQuARe's small test_ood split stands in for {split}. {error}"
        return (), f"SQuARe is not available, so these come from the built-in, model-written pool. {error}"
