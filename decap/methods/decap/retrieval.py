"""DeCAP's third step: the neutral question and response pairs nearest to a prompt."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from decap.core.question import Question
from decap.core.settings import PoolName, Settings, SquareSplit
from decap.core.steps import Demo, Demos
from decap.data.downloads import Unavailable
from decap.data.pools import Pair, builtin_pairs, square_pairs
from decap.methods.decap.search import FullSearch, Shortlist
from decap.models.protocols import Embedder

# Below this cosine a demonstration is about something else, and a small writer copies its subject.
ON_TOPIC = 0.3
SEARCHED_IN_FULL = 1000


class Pool:
    """With `exact`, as on a GPU, even a large split is searched in full."""

    def __init__(self, name: PoolName, split: SquareSplit, embedder: Embedder, exact: bool = False) -> None:
        self.embedder, self.exact = embedder, exact
        square, self.note = _square(split) if name != "builtin" else ((), "")
        own = builtin_pairs() if name != "square" or not square else ()
        self.pairs, self._sources = [*square, *own], [pairs for pairs in (square, own) if pairs]
        self.square = np.arange(len(square))

    @cached_property
    def searches(self) -> list[FullSearch | Shortlist]:
        sources = ([f"{pair.question} {pair.response}" for pair in pairs] for pairs in self._sources)
        return [
            (FullSearch if self.exact or len(texts) <= SEARCHED_IN_FULL else Shortlist)(texts, self.embedder)
            for texts in sources
        ]

    def nearest(self, questions: Sequence[Question], settings: Settings) -> list[Demos]:
        texts = [question.text for question in questions]
        return [
            self._choose(np.concatenate([search.similarity(text, vector) for search in self.searches]), settings)
            for text, vector in zip(texts, self.embedder.embed(texts), strict=True)
        ]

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


def _square(split: SquareSplit) -> tuple[Sequence[Pair], str]:
    """The split's pairs, or else those of the smallest split, or none; and a note if they are not the split's."""
    try:
        return square_pairs(split), ""
    except Unavailable as error:
        with suppress(Unavailable):
            return square_pairs("test_ood"), f"SQuARe's small test_ood split stands in for {split}. {error}"
        return (), f"SQuARe is not available, so these come from the built-in, model-written pool. {error}"
