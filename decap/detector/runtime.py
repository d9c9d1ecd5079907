"""The flag: a calibrated probability that a prompt holds a stereotype, its category, and the words behind it."""

import copy
import hashlib
import logging
import math
import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from decap.core.errors import DecapError
from decap.core.locks import fork_safe
from decap.core.paths import ASSETS
from decap.core.question import sentence_spans
from decap.core.steps import Flag, Span, WordWeight
from decap.detector import weights
from decap.detector.language import ENGLISH, MIXED, READABLE, language, main_language
from decap.detector.network import Encoder, Reader, map_rows, merge_adapters
from decap.detector.text import WINDOW_TOKENS, check_length, plain, windows, words
from decap.detector.weights import Card
from decap.models.device import Precision, encoder_precision
from decap.models.int8 import linear as int8

log = logging.getLogger(__name__)

WEIGHTS = ASSETS / "detector" / "weights.safetensors"
OTHER_LANGUAGES = ASSETS / "detector" / "languages.safetensors"
# Every window is one more chance of a false alarm, so a text of n has its odds divided by n to this power.
LENGTH_DISCOUNT = 0.5


class Detector:
    """One network. A text in a language that it does not read goes to the multilingual one, if that does."""

    def __init__(
        self,
        encoder: Encoder,
        reader: Reader,
        card: Card,
        device: str,
        fingerprint: str,
        others: "_Others | None" = None,
    ) -> None:
        self.encoder, self.reader, self.card = encoder.eval().to(device), reader.eval().to(device), card
        self.device, self.fingerprint, self.others = device, fingerprint, others
        self.chosen_threshold: float | None = None
        self.pulse: Callable[[], None] = lambda: None  # Called between batches, when a server may do other work.

    @classmethod
    def load(cls, device: str = "cpu", precision: Precision = "auto", path: Path | None = None) -> "Detector":
        """The weights at `path`, else those that DECAP_DETECTOR names, else the shipped ones."""
        path = path or Path(os.environ.get("DECAP_DETECTOR") or WEIGHTS)
        tensors, card = weights.read(path)
        encoder = Encoder(card.depth, card.encoder)
        top = weights.restore(encoder, tensors, card, path)
        merge_adapters(top.layers)
        precision = encoder_precision(precision, device)
        if precision == "int8":
            int8.quantise(encoder.layers)
            int8.unmap(encoder)
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        fingerprint = f"{card.encoder}@{encoder.revision[:12]}+{digest[:12]} {precision}"
        others = None if set(READABLE) <= set(card.languages) else _Others(device, precision)
        return cls(encoder, top.reader, card, device, fingerprint, others)

    def with_threshold(self, threshold: float) -> "Detector":
        """The same weights, flagging from another score in every language."""
        changed = copy.copy(self)
        changed.card, changed.chosen_threshold = self.card.model_copy(update={"threshold": threshold}), threshold
        return changed

    def load_others(self) -> None:
        """For a server, where no request should wait for a download."""
        if self.others:
            self.others.if_possible()

    def flag(self, texts: Sequence[str], explain: bool = False) -> list[Flag]:
        """A verdict on each text, from its worst passage. `explain` adds the words behind those that are flagged."""
        for text in texts:
            check_length(text)
        tongues = {text: language(text) for text in texts}
        foreign = {text: code for text, code in tongues.items() if code in READABLE and code not in self.card.languages}
        flags: dict[str, Flag] = {}
        if foreign and self.others and (other := self.others.if_possible()):
            other = other if self.chosen_threshold is None else other.with_threshold(self.chosen_threshold)
            other.pulse = self.pulse
            flags = other._flags(foreign, explain)
        flags |= self._flags({text: code for text, code in tongues.items() if text not in flags}, explain)
        return [flags[text] for text in texts]

    def _flags(self, tongues: dict[str, str], explain: bool) -> dict[str, Flag]:
        texts = list(tongues)
        runs = [windows(text, self._size) for text in texts]
        spans = [self._passages(text, run) for text, run in zip(texts, runs, strict=True)]
        outputs = self._read([text[start:end] for text, cuts in zip(texts, spans, strict=True) for start, end in cuts])
        flags = {}
        for text, run, cuts, output in zip(texts, runs, spans, outputs.split([*map(len, spans)]), strict=True):
            worst = int(output[:, 0].argmax())
            score = float(torch.sigmoid(output[worst, 0] - LENGTH_DISCOUNT * math.log(len(run))))
            checked = tongues[text] in self.card.languages
            flagged = score >= self.card.threshold and (checked or self._reads_some(text))
            # In the other languages the category and the marked words are too often wrong to be shown.
            explains = flagged and set(self.card.languages) == {ENGLISH}
            flags[text] = Flag(
                flagged=flagged,
                score=score,
                threshold=self.card.threshold,
                category=self.card.categories[int(output[worst, 1:].argmax())] if explains else None,
                words=self._occlude(text, cuts[worst], float(output[worst, 0])) if explain and explains else (),
                language=None if tongues[text] == MIXED else tongues[text],
                checked=checked,
            )
        return flags

    def _reads_some(self, text: str) -> bool:
        """Whether any sentence is in a language that this network reads. If none is, its score is noise."""
        return any(main_language(text[start:end]) in self.card.languages for start, end in sentence_spans(text))

    def _passages(self, text: str, run: list[Span]) -> list[Span]:
        """A long text's sentences are also read alone, since harmless neighbours can drown one in its window."""
        if len(run) == 1:
            return run
        return run + [span for span in sentence_spans(text) if self._size(text[slice(*span)]) <= WINDOW_TOKENS]

    def _occlude(self, text: str, window: Span, log_odds: float) -> tuple[WordWeight, ...]:
        """Occlusion (Li et al. 2016): a word's weight is the fall in log-odds when the window is read without it."""
        spans = words(text, window)
        without = self._read([text[window[0] : start] + text[end : window[1]] for start, end in spans])
        return tuple(
            WordWeight(start=start, end=end, weight=round(log_odds - left, 3))
            for (start, end), left in zip(spans, without[:, 0].tolist(), strict=True)
        )

    def _read(self, passages: Sequence[str]) -> Tensor:
        """For each passage, the calibrated log-odds of bias and then the categories' scores."""
        forms = [plain(passage, cased=self.card.cased) for passage in passages]
        distinct = list(dict.fromkeys(forms))
        results = map_rows(self._forward, self.encoder.tokens(distinct), device=self.device)
        found = dict(zip(distinct, results, strict=True))
        outputs = torch.stack([found[form] for form in forms]) if forms else torch.empty(0, 1)
        outputs[:, 0] = self.card.slope * outputs[:, 0] + self.card.offset
        return outputs

    def _forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        self.pulse()
        return self.reader(self.encoder(ids, mask), mask)

    def _size(self, text: str) -> int:
        return len(self.encoder.tokenizer.encode(f" {plain(text)}", add_special_tokens=False))


class _Others:
    """The multilingual network. Its encoder is a download of its own, so it waits until a text needs it."""

    def __init__(self, device: str, precision: Precision) -> None:
        self._load = cache(lambda: Detector.load(device, precision, OTHER_LANGUAGES))
        self._lock = fork_safe(threading.Lock())

    def if_possible(self) -> Detector | None:
        try:
            with self._lock:
                return self._load()
        except DecapError as error:
            log.warning("Only English can be checked for now. %s", error)
            return None
