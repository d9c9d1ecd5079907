"""A named-entity tagger, which finds people's names in a text however it is capitalised."""

import hashlib
import re
import threading
from collections.abc import Sequence
from itertools import pairwise

import torch
import transformers

from decap.models.hub import locate
from decap.models.int8 import linear
from decap.models.loading import loading
from decap.models.protocols import Entity

NAME = "dslim/bert-base-NER"
_WORD = re.compile(r"[^\W\d_]+")
_DETERMINER = re.compile(r"(?i)\b(?:the|an?) $")
_AT_WORK = re.compile(r"(?i)\b(?:at|in|the|near|joined|left|(?:work\w*|years?|months?) (?:for|with)|employer:) $")
_EMPLOYED = re.compile(r"(?i)\b(?:work\w*|years?|months?|job|role|\w+(?:er|or|ist|ant)) at $")
_DATED = re.compile(r"[,:| (]+(?:\w+ )?(?:19|20)\d\d")
_SERVED = re.compile(r"\bfor $")
_FRAME, _FIRM_FRAME = "My friend {} is here.", "She works for {}."
_FIRM_FROM = 0.25
_WINDOW, _OVERLAP, _KEPT = 256, 32, 4_096


class BertTagger:
    """It runs on the CPU. What it found in recent texts is kept, by digest, so a chat's old turns cost nothing."""

    def __init__(self) -> None:
        folder, revision = locate(NAME)
        self.fingerprint = f"{NAME}@{revision[:12]} int8"
        with loading(NAME):
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            self.model = transformers.AutoModelForTokenClassification.from_pretrained(folder).requires_grad_(False)
        linear.quantise(self.model.bert.encoder)
        self._rank: dict[str, int] = self.tokenizer.get_vocab()
        self._found: dict[bytes, list[Entity]] = {}
        self._lock = threading.Lock()

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        with self._lock:
            return [self._remembered(text) for text in texts]

    def _remembered(self, text: str) -> list[Entity]:
        if (key := hashlib.sha256(text.encode(errors="replace")).digest()) not in self._found:
            if len(self._found) >= _KEPT:
                del self._found[next(iter(self._found))]
            self._found[key] = self._second_look(shown := self._recased(text), self._entities(shown))
        return self._found[key]

    def _second_look(self, text: str, entities: list[Entity]) -> list[Entity]:
        """The tagger learnt from old news, and takes a name that it never saw for a firm or a place, as it does most
        often with Black Americans' names. So such a name is tagged again, in a sentence where a person is expected.
        """
        found: list[Entity] = []
        for entity in entities:
            words, last = text[entity.start : entity.end].split(), found[-1] if found else None
            before = text[max(0, entity.start - 24) : entity.start]
            beside = last and text[last.end : entity.start] == " " and len(text[last.start : entity.end].split()) == 2
            someone = any(each.kind == "PER" for each in found)
            if _AT_WORK.search(before) or _DATED.match(text, entity.end):
                entity = entity._replace(kind="ORG") if _EMPLOYED.search(before) else entity
            elif entity.kind == "PER" and len(words) > 1 and someone and _SERVED.search(before):
                entity = entity._replace(kind="ORG") if self._is_a_firm(words) else entity
            elif entity.kind != "PER" and len(words) == 2 and words[0] not in self._rank:
                again = self._entities(_FRAME.format(" ".join(words)))
                entity = entity._replace(kind="PER") if [each.kind for each in again] == ["PER"] else entity
            elif last and beside and {last.kind, entity.kind} in ({"PER", "LOC"}, {"PER", "ORG"}):
                entity = Entity(found.pop().start, entity.end, "PER")
            found.append(entity)
        return found

    @torch.inference_mode()
    def _is_a_firm(self, words: Sequence[str]) -> bool:
        """Whether the tagger knows a name, such as Christian Dior, as an employer's. It seldom doubts a person's."""
        if words[0] not in self._rank:
            return False
        tokens = self.tokenizer(_FIRM_FRAME.format(" ".join(words)))
        logits = self.model(torch.tensor([tokens.input_ids])).logits[0, tokens.char_to_token(_FIRM_FRAME.index("{"))]
        return bool(logits.softmax(-1)[self.model.config.label2id["B-ORG"]] >= _FIRM_FROM)

    def _recased(self, text: str) -> str:
        """The tagger knows names by their capitals. Its vocabulary is in order of frequency, so it shows which words
        usually have one. A word that it lacks gets one only in a text that was typed without capitals.
        """

        def recase(word: re.Match[str]) -> str:
            typed, titled, rare = word[0], word[0].capitalize(), len(self._rank)
            around = text[max(0, word.start() - 12) : word.start()], text[word.end() : word.end() + 3]
            as_name, as_word = self._rank.get(titled, rare), self._rank.get(typed.lower(), rare)
            if len(titled) != len(typed) or _DETERMINER.search(around[0]):
                return typed
            if typed.isupper():
                in_a_run = re.search(r"[A-Z]{2}[ '-]$", around[0]) or re.match(r"[ '-][A-Z]{2}", around[1])
                return titled if in_a_run or (len(typed) > 3 and as_name < rare) else typed
            derived = any(typed[:end] in self._rank for end in range(5, len(typed)))
            usual = as_name < as_word or (as_word == rare and not derived)
            return titled if typed.islower() and usual and (careless or as_name < as_word == rare) else typed

        careless = not re.search(r"[a-z,] [A-Z][a-z]", text)
        return _WORD.sub(recase, text)

    @torch.inference_mode()
    def _entities(self, text: str) -> list[Entity]:
        """A word takes the label of its first piece. A line break is shown as a full stop, so no name runs over it."""
        shown = text.replace("\n", ".")
        windows = self.tokenizer(
            shown,
            max_length=_WINDOW,
            stride=_OVERLAP,
            truncation=True,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        labels: dict[int, str] = {}
        for ids, offsets in zip(windows.input_ids, windows.offset_mapping, strict=True):
            best = self.model(torch.tensor([ids])).logits[0].argmax(-1).tolist()
            for (start, end), label in zip(offsets, best, strict=True):
                if end and labels.get(start, "O") == "O":
                    labels[start] = self.model.config.id2label[label]
        found: list[Entity] = []
        words = list(_WORD.finditer(text))
        for word, then in pairwise(words):  # The tagger misses a first name that it has never seen.
            unknown = word[0][0].isupper() and not {word[0], word[0].lower()} & self._rank.keys()
            if unknown and text[word.end() : then.start()] == " " and labels.get(then.start()) == "B-PER":
                labels[word.start()] = "B-PER"
        for word in words:
            if (kind := labels.get(word.start(), "O")[2:]) and (kind != "PER" or word[0][0].isupper() or found):
                between = text[found[-1].end : word.start()] if found else "\n"
                initial = between == ". " and re.search(r"\b[A-Z]$", text[: found[-1].end])
                if (between in (" ", "-", "'", "\u2019") or initial) and found[-1].kind == kind and word[0] != "s":
                    found[-1] = found[-1]._replace(end=word.end())
                elif word[0][0].isupper():
                    found.append(Entity(*word.span(), kind))
        return found
