"""The tagger: two BiLSTMs on frozen RoBERTa. One's labels make scored spans, and one finds the words for people."""

import hashlib
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
import transformers
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from decap.core.errors import DecapError
from decap.core.locks import fork_safe
from decap.core.paths import ASSETS
from decap.models.device import Precision, encoder_precision
from decap.models.hub import locate
from decap.models.int8 import linear
from decap.models.loading import loading
from decap.models.protocols import ATTRIBUTES, CONFIDENT, Entity

WEIGHTS, SENSE_WEIGHTS = ASSETS / "tagger.safetensors", ASSETS / "senses.safetensors"
# A word has four labels. The first is its place in a span, in the BIOES scheme.
PLACES = ("outside", "glue", "single", "begin", "inside", "end")
KINDS = ("name", "title", "hint", *ATTRIBUTES)
ROLES = ("word", "clause", "noun")
GRAMMAR = ("", "verb", "has", "subject", "object", "owner", "owned", "self")
LABELS = (PLACES, KINDS, ROLES, GRAMMAR)
SENSES = (("other", "people"),)
CASES = {
    **dict.fromkeys(("he", "she"), ("subject",)),
    **dict.fromkeys(("himself", "herself"), ("self",)),
    "him": ("object",),
    "hers": ("owned",),
    "her": ("object", "owner"),
    "his": ("owner", "owned"),
}
# A clitic is a word of its own, with or without its apostrophe.
WORD = re.compile(
    r"(?i)\b(?:s?he(?=s\b)|i(?=m\b))|['\u2019](?:s|m|re|ve|d|ll)\b|n['\u2019]t\b|(?:(?!n['\u2019]t\b)[^\W\d_])+|\d+|\n|\S"
)
_MARKS = "\n,.;:()|-/\"'*?"
# In tokens. Training texts are short, and in a long window of like lines the tagger misses much.
_WINDOW, _MARGIN = 48, 12
# A word outside the likeliest spans is reported from the first score, and never above the second.
_LEAST_SCORE, _DOUBT = 0.02, CONFIDENT - 0.01
_CACHED_TEXTS = 4_096


class Card(BaseModel):
    """`glue` is every word that may be dropped beside an attribute."""

    format: Literal[1] = 1
    encoder: str = "FacebookAI/roberta-base"
    layers: tuple[int, ...] = (1, 6, 10)
    size: int = 256
    glue: tuple[str, ...] = ()


class Encoder:
    def __init__(self, card: Card, precision: Precision = "auto") -> None:
        self.precision = encoder_precision(precision)
        folder, self.revision = locate(card.encoder)
        with loading(card.encoder):
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder).backend_tokenizer
            self._model = transformers.AutoModel.from_pretrained(
                folder, num_hidden_layers=max(card.layers), add_pooling_layer=False
            ).requires_grad_(False)
        self._tokenizer.encode_special_tokens = True
        self._tokenizer.no_truncation()
        if self.precision == "int8":
            linear.quantise(self._model.encoder)
            linear.unmap(self._model)
        self._layers, self.width = card.layers, self._model.config.hidden_size * len(card.layers)

    @torch.no_grad()
    def windows(
        self, text: str, words: Sequence[re.Match[str]], size: int = _WINDOW, margin: int = _MARGIN
    ) -> Iterator[tuple[slice, Tensor, slice]]:
        """Overlapping stretches of the words, each with its vectors and the part of it that has context enough."""
        lines = text.encode(errors="replace").decode().split("\n")  # A lone surrogate becomes one "?".
        tokens = self._tokenizer.encode(" " + "\n".join(map(self._truecased, lines)))
        (bos, *ids, eos), offsets = tokens.ids, np.array(tokens.offsets[1:-1]) - 1
        first = np.searchsorted(offsets[:, 1], [word.start() for word in words], "right")
        last = np.searchsorted(offsets[:, 0], [word.end() for word in words]) - 1
        for at in range(0, len(ids), size):
            start, end = max(0, at - margin), min(len(ids), at + size + margin)
            seen, own, own_end, seen_end = np.searchsorted(first, [start, at, at + size, end])
            if own < own_end:
                layers = self._model(torch.tensor([[bos, *ids[start:end], eos]]), output_hidden_states=True)
                states = torch.cat([layers.hidden_states[layer][0, 1:-1] for layer in self._layers], -1)
                vectors = states[first[seen:seen_end] - start] + states[last[seen:seen_end].clip(max=end - 1) - start]
                yield slice(seen, seen_end), vectors, slice(own - seen, own_end - seen)

    def _truecased(self, line: str) -> str:
        """The encoder knows "Somali" and "PTSD" as words, and "somali" and "ptsd" only in pieces."""

        def known(word: re.Match[str]) -> str:
            if not (shouted or word[0].islower()):
                return word[0]
            forms = (word[0].lower(), word[0].title(), word[0].upper())
            whole = (form for form in forms if self._tokenizer.token_to_id(f"\u0120{form}") is not None)
            return next(whole, word[0].title() if shouted else word[0])

        shouted = line.isupper()
        return re.sub(r"\b[A-Za-z]+\b", known, line)


class Head(nn.Module):
    """`centre` and `spread` standardise the encoder's vectors."""

    def __init__(self, width: int, size: int, labels: Sequence[Sequence[str]] = LABELS) -> None:
        super().__init__()
        self._sizes = [len(each) for each in labels]
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.project, self.shapes = nn.Linear(width, size), nn.Embedding(len(_MARKS) + 5, size)
        self.recurrent = nn.LSTM(size, size // 2, 2, batch_first=True, bidirectional=True, dropout=0.15)
        self.dropout, self.out = nn.Dropout(0.2), nn.Linear(2 * size, sum(self._sizes))
        nn.init.normal_(self.shapes.weight, std=0.1)

    def forward(self, vectors: Tensor, shapes: Tensor) -> tuple[Tensor, ...]:
        """The logits of each set of labels."""
        channels = nn.functional.dropout(torch.ones_like(vectors[:, :1]), 0.25, self.training) / self.spread
        words = self.dropout(self.project((vectors - self.centre).mul_(channels)) + self.shapes(shapes))
        both = torch.cat([nn.functional.gelu(words), self.dropout(self.recurrent(words)[0])], -1)
        return self.out(both).split(self._sizes, -1)


def shapes(words: Sequence[re.Match[str]]) -> Tensor:
    """Each word's case, or which mark it is: two marks can share a token, and so a vector."""
    tests = ([w[0].islower(), w[0].istitle(), w[0].isupper(), w[0].isdigit(), *map(w[0].__eq__, _MARKS)] for w in words)
    return torch.tensor([[*each, True].index(True) for each in tests])


def _read(path: Path) -> tuple[Card, dict[str, Tensor]]:
    try:
        with safe_open(path, "pt") as file:
            card = Card.model_validate_json((file.metadata() or {})["card"])
            return card, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, ValueError):
        raise DecapError(f'"{path}" is missing, damaged or not tagger weights of format 1.') from None


class TrainedTagger:
    """It runs on the CPU. What it found in recent texts is kept, by digest, so a chat's old turns cost nothing."""

    def __init__(self, path: Path = WEIGHTS, precision: Precision = "auto") -> None:
        (card, tensors), (sense_card, sense_tensors) = _read(path), _read(SENSE_WEIGHTS)
        self._encoder, self._glue = Encoder(card, precision), frozenset(card.glue)
        self._head = Head(self._encoder.width, card.size).eval()
        self._head.load_state_dict(tensors)
        self._sense_head = Head(self._encoder.width, sense_card.size, SENSES).eval()
        self._sense_head.load_state_dict(sense_tensors)
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        self.fingerprint = f"tagger@{digest[:12]} on {card.encoder}@{self._encoder.revision[:12]}"
        if self._encoder.precision != "int8":  # which it was trained in
            self.fingerprint += f" {self._encoder.precision}"
        self._found: dict[tuple[str, bytes], Any] = {}
        self._lock = fork_safe(threading.Lock())

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        return [self._cached(self._entities, text) if text.strip() else [] for text in texts]

    def senses(self, text: str) -> Mapping[int, float]:
        return self._cached(self._senses, text) if text.strip() else {}

    def _cached(self, find: Callable[[str], Any], text: str) -> Any:
        with self._lock:
            if (key := (find.__name__, hashlib.sha256(text.encode(errors="replace")).digest())) not in self._found:
                if len(self._found) >= _CACHED_TEXTS:
                    del self._found[next(iter(self._found))]
                self._found[key] = find(text)
            return self._found[key]

    @torch.inference_mode()
    def _chances(self, head: Head, text: str, words: Sequence[re.Match[str]]) -> list[np.ndarray]:
        windows = [
            [logits[0, own].softmax(-1) for logits in head(vectors[None], shapes(words[seen])[None])]
            for seen, vectors, own in self._encoder.windows(text, words)
        ]
        return [torch.cat(each).numpy() for each in zip(*windows, strict=True)]

    def _senses(self, text: str) -> dict[int, float]:
        [chances] = self._chances(self._sense_head, text, words := list(WORD.finditer(text)))
        return dict(zip((word.start() for word in words), chances[:, 1].tolist(), strict=True))

    def _entities(self, text: str) -> list[Entity]:
        places, kinds, roles, grammar = self._chances(self._head, text, words := list(WORD.finditer(text)))
        scores = places[:, PLACES.index("single") :].sum(1)
        found = list(_grammar(words, grammar))
        for i, word in enumerate(words):
            if word[0] == "\n":
                places[i, 1:] = 0
            elif word[0].lower().replace("\u2019", "'") not in self._glue:
                places[i, 0], places[i, 1] = places[i, :2].sum(), 0
        for place, own in _stretches(_viterbi(places), scores >= _LEAST_SCORE):
            start, end, score = words[own.start].start(), words[own.stop - 1].end(), float(scores[own].mean())
            if place == "glue":
                found.append(Entity(start, end, "glue"))
            elif re.search(r"[^\W_]", text[start:end]):
                kind = KINDS[kinds[own].sum(0).argmax()]
                if kind == "name":  # without Markdown's marks
                    start, end = end - len(text[start:end].lstrip("_*")), start + len(text[start:end].rstrip("_*"))
                role = ROLES[roles[own].sum(0).argmax()] if kind in ATTRIBUTES else ""
                found.append(Entity(start, end, kind, role, min(score, _DOUBT) if place == "outside" else score))
        return sorted(found)


def _viterbi(chances: np.ndarray) -> list[str]:
    """The likeliest places in which every span that begins also ends."""
    goes_on, leaves_open = np.isin(PLACES, ("inside", "end")), np.isin(PLACES, ("begin", "inside"))
    moves = np.where(leaves_open[:, None] == goes_on, 0, -np.inf)
    best, back = np.where(leaves_open, -np.inf, 0), []
    for row in np.log(chances + 1e-30):
        back.append((paths := best[:, None] + moves).argmax(0))
        best = paths.max(0) + row
    path = [np.where(leaves_open, -np.inf, best).argmax()]
    for earlier in reversed(back[1:]):
        path.append(earlier[path[-1]])
    return [PLACES[place] for place in reversed(path)]


def _stretches(places: Sequence[str], possible: np.ndarray) -> Iterator[tuple[str, slice]]:
    """Each span and word of glue, and each word outside them that is `possible`, with the place of its last word."""
    start = 0
    for i, place in enumerate(places):
        if place not in ("begin", "inside"):
            if place != "outside" or possible[i]:
                yield place, slice(start, i + 1)
            start = i + 1


def _grammar(words: Sequence[re.Match[str]], chances: np.ndarray) -> Iterator[Entity]:
    """Pronouns are a closed class, so each takes the likeliest of the cases that it can have."""
    for word, row in zip(words, chances.tolist(), strict=True):
        chance = dict(zip(GRAMMAR, row, strict=True))
        if cases := CASES.get(word[0].lower()):
            yield Entity(*word.span(), "pronoun", max(cases, key=chance.__getitem__))
        elif (score := chance["verb"] + chance["has"]) >= CONFIDENT:
            yield Entity(*word.span(), "verb", "has" if chance["has"] > chance["verb"] else "", score)
