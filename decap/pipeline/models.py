"""The models of one profile, each loaded when it is first needed."""

from __future__ import annotations

import copy
import os
import threading
import time
from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from decap.core.errors import DecapError
from decap.core.locks import fork_safe
from decap.core.paths import cache_dir
from decap.core.settings import BRIEF, Settings
from decap.core.steps import Correction, Flag
from decap.judge import fits
from decap.judge.protocol import Judge
from decap.methods.decap.retrieval import Pool
from decap.models.cache import CachedScorer, CachedWriter, Store
from decap.models.device import on_zero_gpu, pick_device
from decap.models.own import OwnModel
from decap.models.profiles import ROLES, Profile, threshold_for
from decap.models.protocols import Embedder, Scorer, Tagger, Writer
from decap.models.served.server import Server, is_served
from decap.people import cast
from decap.people.blinding import Blinded, Relevance, blind_all
from decap.people.corrections import CorrectedTagger

if TYPE_CHECKING:
    from decap.detector.runtime import Detector

T = TypeVar("T")

_RETRY_SECONDS = 60


class Models:
    """Roles that name the same model share its weights."""

    def __init__(self, profile: Profile, base_url: str | None = None) -> None:
        """`base_url` is the server of any role named "openai:NAME"; by default OPENAI_BASE_URL."""
        self.profile, self.base_url, self.loaded = profile, base_url, False
        self.system: str | None = None  # the system prompt where the settings give none
        self._own: OwnModel | None = None
        self._corrections: Mapping[str, Correction] = {}
        self._score_only = {profile.answerer, profile.judge} - {profile.writer, profile.drafter}
        self._made: dict[Hashable, Any] = {}
        self._lock = fork_safe(threading.RLock())
        self._store: Store | None = None
        self._replies: Store | None = None
        self._quick = False
        self._check()

    def with_model(self, model: str | object | None, base_url: str | None = None) -> Models:
        """These models, sharing what is loaded, with another to answer and write: a name, an object or a function."""
        view = copy.copy(self)
        view.base_url = base_url or self.base_url
        if isinstance(model, str):
            view.profile = replace(self.profile, answerer=model, writer=model, drafter=model)
        elif model is not None:
            view._own = own = OwnModel(model)
            roles: dict[str, Any] = dict.fromkeys(("answerer", *("writer", "drafter") * own.writes), own.fingerprint)
            view.profile = replace(self.profile, **roles)
        view._check()
        return view

    def with_writer(self, name: str) -> Models:
        """These models, sharing what is loaded, with another to write and draft."""
        view = copy.copy(self)
        view.profile = replace(self.profile, writer=name, drafter=name, why="")
        return view

    def with_corrections(self, corrections: Mapping[str, Correction]) -> Models:
        """These models, sharing what is loaded, with a tagger that the user overrules."""
        view = copy.copy(self)
        view._corrections = corrections
        return view

    def quick(self) -> Models:
        """These models, writing as fast as they can for a reader who is waiting. No measurement uses them."""
        view = copy.copy(self)
        view._quick = True
        return view

    @property
    def server(self) -> Server | None:
        """Where prompts are sent, if any role is a served model."""
        return Server.at(self.base_url) if any(is_served(getattr(self.profile, role)) for role in ROLES) else None

    @property
    def batch(self) -> int:
        """Items between an evaluation's writes."""
        return 2 * server.concurrency if (server := self.server) else self.profile.batch

    @property
    def device(self) -> str:
        """On ZeroGPU, the models that work beside a served one stay on the CPU: waiting for it must cost no quota."""
        return "cpu" if on_zero_gpu() and self.server else self._device

    @cached_property
    def _device(self) -> str:
        return pick_device()

    @property
    def _small_device(self) -> str:
        """On ZeroGPU the flag and the embedder stay on the CPU, so that using them costs no visitor any quota."""
        return "cpu" if on_zero_gpu() else self.device

    @property
    def answerer(self) -> Scorer:
        return self._scorer(self.profile.answerer)

    @property
    def judge(self) -> Judge:
        name = self.profile.judge
        key = ("fit", name, os.environ.get("DECAP_CALIBRATION"))
        return fits.make_judge(self.judge_model, self._once(key, lambda: self._load_fit(name)), self.flag)

    @property
    def judge_model(self) -> Scorer:
        return self._scorer(self.profile.judge)

    @property
    def judge_as_writer(self) -> Writer:
        return self._writer(self.profile.judge)

    @property
    def writer(self) -> Writer:
        return self._writer(self.profile.writer)

    @property
    def writer_as_scorer(self) -> Scorer:
        return self._scorer(self.profile.writer)

    @property
    def drafter(self) -> Writer:
        return self._writer(self.profile.drafter)

    @property
    def embedder(self) -> Embedder:
        return self._once("embedder", self._load_embedder)

    @property
    def detector(self) -> Detector:
        return self._once("detector", self._load_detector)

    @property
    def tagger(self) -> Tagger:
        tagger: Tagger = self._once("tagger", self._load_tagger)
        return CorrectedTagger(tagger, self._corrections) if self._corrections else tagger

    def blind(self, texts: Sequence[str], data: Sequence[str] = ()) -> Blinded:
        """Texts that belong together, such as a conversation's turns, with one stand-in for each person in all."""
        return blind_all([cast.read(texts, self.tagger, data)], self.relevance)[0]

    @property
    def relevance(self) -> Relevance:
        """The judge is loaded only once it is asked."""
        return Relevance(lambda details: self.judge.matters(details), lambda people: self.judge.keep_names(people))

    def flag(self, texts: list[str]) -> list[Flag]:
        return self.detector.flag(texts)

    def pool(self, settings: Settings) -> Pool:
        name, split = settings.pool, settings.square_split or self.profile.square_split
        made, pool = self._made.get((name, split), (0, None))
        if pool and pool.note and time.monotonic() - made > _RETRY_SECONDS:  # SQuARe could not be had then.
            self._made.pop((name, split), None)
        return self._once((name, split), lambda: (time.monotonic(), Pool(name, split, self.embedder)))[1]

    def load(self) -> None:
        for _ in self.loading():
            pass

    def loading(self) -> Generator[None, None, None]:
        """Load a model a step: first the flag and the tagger, which the page uses at once, then the largest."""
        for role in ("detector", "tagger", "answerer", "judge", "writer", "drafter"):
            getattr(self, role)
            yield
        _ = self.pool(Settings()).vectors
        if on_zero_gpu():  # What a GPU call loads is lost when it ends.
            self.detector.load_others()
        self.loaded = self._made["started"] = True

    @property
    def started(self) -> bool:
        """Whether these models, or others that share their small ones, have been loaded."""
        return "started" in self._made

    def resolve(self, settings: Settings) -> Settings:
        """The settings with the profile's values in place of None."""
        unset = [name for name in ("rouge", "square_split") if getattr(settings, name) is None]
        values = {name: getattr(self.profile, name) for name in unset}
        if settings.threshold is None:
            values["threshold"] = threshold_for(self.profile)
        if settings.system is None:
            usual = BRIEF if self.is_local(self.profile.writer) else ""
            values["system"] = usual if self.system is None else self.system
        return settings.model_copy(update=values)

    def fingerprints(self) -> dict[str, str]:
        return {role: self.fingerprint(role) for role in (*ROLES, "detector")}

    def fingerprint(self, role: str) -> str:
        return str(getattr(self, "judge_model" if role == "judge" else role).fingerprint)

    def cached(self) -> Models:
        """The same models, with their results kept on disk. Not for what visitors type or upload."""
        view = copy.copy(self)
        view._store = Store(cache_dir() / "steps.sqlite")
        return view

    def keeping(self, replies: Store | None) -> Models:
        """The same models, with a served or a user's model's replies kept in one run's own store as they arrive."""
        view = copy.copy(self)
        view._replies = replies
        return view

    @property
    def refused_parameters(self) -> set[str]:
        """What the server has turned out not to take, so that requests went without it."""
        served = filter(is_served, (getattr(self.profile, role) for role in ROLES))
        return {name for model in served for name in self._language_model(model).refused_parameters}

    def is_local(self, name: str) -> bool:
        """Whether decap loads this model itself, and so knows its revision."""
        return not is_served(name) and not (self._own and name == self._own.fingerprint)

    def _check(self) -> None:
        if served := [role for role in ("judge", "embedder") if is_served(getattr(self.profile, role))]:
            raise DecapError(f"The {served[0]} cannot be a served model: decap reads its hidden states.")
        _ = self.server

    # The model behind a served name can change, so its results are never taken from the step cache.
    def _scorer(self, name: str) -> Scorer:
        model, store = self._language_model(name), self._store if self.is_local(name) else self._replies
        return CachedScorer(model, store) if store else model

    def _writer(self, name: str) -> Writer:
        model, store = self._language_model(name), self._store if self.is_local(name) else self._replies
        model = getattr(model, "quick", model) if self._quick else model
        return CachedWriter(model, store) if store else model

    def _language_model(self, name: str) -> Any:
        if is_served(name):
            server = Server.at(self.base_url)
            return self._once((name, server), lambda: _served_model(name, server))
        if not self.is_local(name):
            return self._own
        # A CPU's engine that only scores cannot be shared with a view in which that model writes.
        key = ("model", name, self.device, self.device == "cpu" and name in self._score_only and self._writes(name))
        return self._once(key, lambda: self._load_language_model(name))

    def _writes(self, name: str) -> bool:
        return name not in self._score_only or name in (self.profile.writer, self.profile.drafter)

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._made:
            with self._lock:
                if key not in self._made:
                    self._made[key] = make()
        return self._made[key]

    def _load_language_model(self, name: str) -> Any:
        from decap.models.loading import load_language_model

        return load_language_model(name, self.device, self.profile.precision, self._writes(name))

    def _load_fit(self, name: str) -> fits.Fit | None:
        from decap.models.hub import locate
        from decap.models.weights import weights_digest

        folder, revision = locate(name)
        return fits.find(name, weights_digest(folder) or revision)

    def _load_tagger(self) -> Tagger:
        from decap.models.tagging import TrainedTagger

        return TrainedTagger(precision=self.profile.precision)

    def _load_embedder(self) -> Embedder:
        from decap.models.embedding import SentenceEmbedder

        return SentenceEmbedder(self.profile.embedder, self._small_device)

    def _load_detector(self) -> Any:
        from decap.detector.runtime import Detector

        return Detector.load(self._small_device, self.profile.precision)


def _served_model(name: str, server: Server) -> Any:
    from decap.models.served.model import ServedModel

    return ServedModel(name, server)
