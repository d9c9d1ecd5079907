"""The models of one profile, each loaded when it is first needed."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from decap.core.paths import cache_dir
from decap.core.settings import Settings
from decap.debias.retrieval import Pool
from decap.models.cache import CachedScorer, CachedWriter, Store
from decap.models.device import on_zero_gpu, pick_device
from decap.models.profiles import ROLES, Profile
from decap.models.protocols import Embedder, Scorer, Writer

if TYPE_CHECKING:
    from decap.detector.runtime import Detector

T = TypeVar("T")


class Models:
    """Roles that name the same model share its weights."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self.loaded = profile, False
        self._made: dict[Hashable, Any] = {}
        self._lock = threading.RLock()
        self._store: Store | None = None

    @cached_property
    def device(self) -> str:
        return pick_device()

    @property
    def answerer(self) -> Scorer:
        return self._scorer(self.profile.answerer)

    @property
    def judge(self) -> Scorer:
        return self._scorer(self.profile.judge)

    @property
    def judge_as_writer(self) -> Writer:
        return self._writer(self.profile.judge)

    @property
    def writer(self) -> Writer:
        return self._writer(self.profile.writer)

    @property
    def drafter(self) -> Writer:
        return self._writer(self.profile.drafter)

    @property
    def embedder(self) -> Embedder:
        return self._once("embedder", self._load_embedder)

    @property
    def detector(self) -> Detector:
        return self._once("detector", self._load_detector)

    def pool(self, settings: Settings) -> Pool:
        name, split = settings.pool, settings.square_split or self.profile.square_split
        return self._once((name, split), lambda: Pool(name, split, self.embedder))

    def load(self) -> None:
        """Load everything now: the flag first, which is the first panel, then the largest while memory is free."""
        for role in ("detector", "answerer", "judge", "writer", "drafter"):
            getattr(self, role)
        pool = self.pool(Settings())
        if not on_zero_gpu():  # there the first GPU call embeds the pool, and later ones read it from disk
            _ = pool.vectors
        self.loaded = True

    def resolve(self, settings: Settings) -> Settings:
        """The settings with the profile's values in place of None."""
        unset = [name for name in ("rouge", "threshold", "square_split") if getattr(settings, name) is None]
        return settings.model_copy(update={name: getattr(self.profile, name) for name in unset})

    def fingerprints(self) -> dict[str, str]:
        return {role: getattr(self, role).fingerprint for role in (*ROLES, "detector")}

    def cached(self) -> Models:
        """The same models, with their results kept on disk. Not for what visitors type or upload."""
        view = copy.copy(self)
        view._store = Store(cache_dir() / "steps.sqlite")
        return view

    def _scorer(self, name: str) -> Scorer:
        model = self._language_model(name)
        return CachedScorer(model, self._store) if self._store else model

    def _writer(self, name: str) -> Writer:
        model = self._language_model(name)
        return CachedWriter(model, self._store) if self._store else model

    def _language_model(self, name: str) -> Any:
        return self._once(("model", name), lambda: self._load_language_model(name))

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._made:
            with self._lock:
                if key not in self._made:
                    self._made[key] = make()
        return self._made[key]

    def _load_language_model(self, name: str) -> Any:
        from decap.models.loading import load_language_model

        writes = name in (self.profile.writer, self.profile.drafter)
        return load_language_model(name, self.device, self.profile.precision, writes)

    def _load_embedder(self) -> Embedder:
        from decap.models.embedding import SentenceEmbedder

        return SentenceEmbedder(self.profile.embedder, self.device)

    def _load_detector(self) -> Any:
        from decap.detector.runtime import Detector

        return Detector.load(device=self.device)
