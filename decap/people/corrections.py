"""A user's corrections to the tagger. Each is of a phrase, wherever that stands."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from decap.core.steps import Correction, Span
from decap.models.protocols import CONFIDENT, Entity, Tagger

# The attribute under which blinding lists the phrases that the user hid.
REDACTED = "redacted"

# Other scripts may put no space between words.
_LETTER = r"[0-9A-Za-z\u00c0-\u052f]"


def spans_of(phrases: Iterable[str], text: str, ignore_case: bool = False) -> list[Span]:
    """Where they stand as whole words, however they are spaced. Of two that start together, the longer counts."""
    words = sorted(filter(None, (phrase.split() for phrase in phrases)), key=lambda each: -len("".join(each)))
    choices = "|".join(r"[^\S\x1e]+".join(map(re.escape, each)) for each in words)
    edge = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    found = re.finditer(rf"{edge}(?:{choices}){edge}", text, re.IGNORECASE if ignore_case else 0) if words else ()
    return [each.span() for each in found]


def corrected_spans(corrections: Mapping[str, Correction], kind: Correction, text: str) -> list[Span]:
    """A phrase is hidden in any case, but "Will" may be a name where "will" is not."""
    return spans_of((phrase for phrase, said in corrections.items() if said == kind), text, ignore_case=kind == "hide")


def overlaps(start: int, end: int, spans: Iterable[Span]) -> bool:
    return any(start < stop and first < end for first, stop in spans)


@dataclass(frozen=True)
class CorrectedTagger:
    tagger: Tagger
    corrections: Mapping[str, Correction]

    @property
    def fingerprint(self) -> str:
        return f"{self.tagger.fingerprint} {sorted(self.corrections.items())}"

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        return [sorted(self._corrected(*each)) for each in zip(texts, self.tagger.tag(texts), strict=True)]

    def senses(self, text: str) -> Mapping[int, float]:
        names, nobody = (corrected_spans(self.corrections, kind, text) for kind in ("name", "not-a-person"))
        return {
            at: 0 if overlaps(at, at + 1, nobody) else 1 if overlaps(at, at + 1, names) else chance
            for at, chance in self.tagger.senses(text).items()
        }

    def _corrected(self, text: str, entities: list[Entity]) -> Iterator[Entity]:
        for start, end in corrected_spans(self.corrections, "name", text):
            # A word beside a name that was found is the rest of that name.
            left, right = text.endswith(" ", 0, start), text.startswith(" ", end)
            spaced = (start - 2 if left else start, end + 2 if right else end)
            parts = [e for e in entities if e.kind == "name" and e.score >= CONFIDENT and overlaps(*e[:2], [spaced])]
            name = Entity(min([start, *(e.start for e in parts)]), max([end, *(e.end for e in parts)]), "name")
            entities = [name, *(e for e in entities if not overlaps(*e[:2], [name[:2]]))]
        nobody = corrected_spans(self.corrections, "not-a-person", text)
        for entity in entities:
            if not overlaps(*entity[:2], nobody):
                yield entity
            elif entity.kind == "name":  # The rest of it is still a name.
                rest = "".join("\0" if overlaps(at, at + 1, nobody) else text[at] for at in range(*entity[:2]))
                for run in re.finditer(r"\w[^\0]*\w", rest):
                    yield entity._replace(start=entity.start + run.start(), end=entity.start + run.end())
