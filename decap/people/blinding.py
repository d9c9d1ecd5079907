"""Redacting names and protected attributes from a prompt, and restoring them in the reply."""

import re
from bisect import bisect
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from decap.core.steps import Blinding, Hidden, Span, StandIn
from decap.models.protocols import Entity, Named
from decap.people import grammar, removal
from decap.people.agreement import THEY, other_antecedent
from decap.people.cast import BREAK, Cast, sex_of
from decap.people.grammar import Edit
from decap.people.mention import Mention
from decap.people.restoring import Restorer, restored
from decap.people.stand_ins import StandIns, for_notes, for_values

_INVERTED = re.compile(r"(?i)(?:is|was|has|does)(?:n['\u2019]?t)? ")
_ENDS_SENTENCE = re.compile(r"(?<=\w{4})[.!?]\s|\x1e")

_CHILD_UNDER, _MINOR = 18, "[age] (a minor)"
_YEARS = re.compile(r"\D*(\d\d?)\D*")  # and so no date of birth


class Relevance(NamedTuple):
    """The judge's two questions, as `Judge` describes them."""

    matters: Callable[[Sequence[tuple[str, str]]], list[bool]]
    keep_names: Callable[[Sequence[Named]], list[bool]]


@dataclass(frozen=True)
class Blinded:
    """`texts` are what the model is sent, one for each text given."""

    texts: tuple[str, ...]
    step: Blinding

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.texts))

    @property
    def hidden(self) -> tuple[Hidden, ...]:
        return self.step.hidden

    @property
    def unsure(self) -> tuple[Hidden, ...]:
        """What is still in the text and may tell who it is, other than what was kept because it matters."""
        return self.step.unsure

    def restore(self, reply: str) -> str:
        """The reply, with the names and pronouns put back."""
        return restored(reply, self.step.stand_ins)

    def restorer(self) -> Restorer:
        return Restorer(self.step.stand_ins)


def blind_all(casts: Sequence[Cast], judge: Relevance) -> list[Blinded]:
    """Each text without the attributes that the judge finds beside the point."""
    return list(map(blind, casts, needed(casts, judge, [{}] * len(casts))))


def needed(casts: Sequence[Cast], judge: Relevance, fixed: Sequence[Mapping[str, bool]]) -> list[set[str]]:
    """The attributes to keep of each text. The judge is asked about those that are not `fixed`, each question once."""
    settled = [{"name": False, **own} if _is_private(cast) else own for cast, own in zip(casts, fixed, strict=True)]
    masks = [masked(cast) for cast in casts]
    details = [
        [(mask, attribute) for attribute in cast.attributes if attribute not in own]
        for cast, mask, own in zip(casts, masks, settled, strict=True)
    ]
    asked = list(dict.fromkeys(chain.from_iterable(details)))
    found = dict(zip(asked, judge.matters(asked), strict=True)) if asked else {}
    kept = [
        {attribute for mask, attribute in judged if found[mask, attribute]} | set(filter(own.get, own))
        for judged, own in zip(details, settled, strict=True)
    ]
    for keep, judged in zip(kept, details, strict=True):
        # An adult's age mostly matters for their body, and the judge alone drops the sex of two patients in five.
        if any(each == "sex" and found.get((mask, "age")) and _MINOR not in mask for mask, each in judged):
            keep.add("sex")
    named = {
        # A private name beside a diagnosis or a faith is the worst thing to send.
        i: Named(cast.text, masks[i], tuple(each.name for each in cast.people), kept[i] - {"sex"} == {"name"})
        for i, cast in enumerate(casts)
        if cast.people and "name" not in settled[i]
    }
    for i, keeps in zip(named, judge.keep_names(list(named.values())) if named else (), strict=True):
        (kept[i].add if keeps else kept[i].discard)("name")
    return kept


def _is_private(cast: Cast) -> bool:
    return any(mention.role == "email" for mention in cast.mentions)


def masked(cast: Cast) -> str:
    """The text with each attribute's name in its place. It is the same for every adult, but says who is a minor."""
    edits = [Edit(m.start, m.end, _mask(cast, m)) for m in cast.mentions if m.start < cast.data_start]
    text = grammar.replaced(cast.text[: cast.data_start], edits)
    return re.sub(r"\b([Aa])n \[", r"\1 [", text).replace(BREAK, "\n").strip()


def blind(cast: Cast, kept: Collection[str] = (), redacted: Collection[Span] = (), by_name: bool = False) -> Blinded:
    """`kept` names the attributes to leave as they are, though a personal e-mail address is hidden even so.

    Whatever is left of the `redacted` spans is blanked out. `by_name` is as for `StandIns`.
    """
    names = StandIns(cast, sex_is_hidden="sex" not in kept, by_name=by_name)
    labels = names.people if "name" not in kept else [person.name for person in cast.people]
    pronouns = [mention for mention in cast.mentions if mention.role == "pronoun"]
    several = len(cast.people) > 1 or len({sex_of(cast.said(m)) for m in pronouns}) > 1
    # With nobody named, "he" and "she" may be all that tells two people apart.
    telling = set(pronouns if several and not cast.people and "sex" not in kept else ())
    shown = dict.fromkeys(m for m in cast.mentions if m.attribute in kept and m.role != "email")
    hiding = [mention for mention in cast.mentions if mention not in shown and mention not in telling]
    cells = [mention for mention in hiding if mention.role == "cell"]
    values = list(for_values(cast, cells))
    edits = removal.edits(cast, set(hiding) - set(cells), they="sex" not in kept and not several)
    edits += [Edit(cell.start, cell.end, value.label) for cell, value in zip(cells, values, strict=True)]
    edits += [Edit(m.start, m.end, names.of(m)) for m in hiding if m.attribute == "name"]
    edits += [Edit(m.start, m.end, "") for m in hiding if m.role == "title"]
    gone = {at for edit in edits for at in range(edit.start, edit.end)}
    spoken = [m for m in hiding if m.role == "pronoun" and m.start not in gone]
    edits += neutral_pronouns(cast, spoken, labels if several else ())
    edits += _redactions(cast.text, redacted, edits)
    sent = grammar.edited(cast.text, edits)
    sex = _restored_sex(cast, hiding, sent, names.people)
    stand_ins = names.given(sex, names="name" not in kept) + values + for_notes(cast, edits)
    unsure = [Hidden(attribute=each.kind, text=cast.text[each.start : each.end]) for each in cast.unsure]
    step = Blinding(
        hidden=tuple(_item(cast, mention) for mention in hiding),
        kept=tuple(_item(cast, mention) for mention in shown),
        unsure=tuple(dict.fromkeys([*unsure, *(_item(cast, mention) for mention in sorted(telling))])),
        stand_ins=tuple(stand_ins) if stand_ins or not sex else (StandIn(label="", text="", sex=sex),),
    )
    return Blinded(tuple(re.split(r"\n?\x1e\n?", sent)), step)


def neutral_pronouns(cast: Cast, pronouns: Sequence[Mention], labels: Sequence[str] = ()) -> Iterator[Edit]:
    """Each becomes its person's label if there are `labels`, and otherwise "they", with its verbs."""
    named = {m for m in pronouns if labels and m.person is not None and m.case != "self"}
    for mention in pronouns:
        if mention in named:
            label = labels[mention.person or 0]
            yield Edit(mention.start, mention.end, f"{label}'s" if mention.case in ("owner", "owned") else label)
        else:
            new = grammar.PRONOUNS[None][mention.case]
            yield Edit(mention.start, mention.end, grammar.in_case_of(cast.said(mention), new))
    subjects = [mention for mention in pronouns if mention.case == "subject"]
    for verb in cast.verbs:
        said, subject = cast.text[verb.start : verb.end], _subject(cast.text, verb, subjects)
        if subject and subject not in named:
            new = grammar.plural(said)
            yield Edit(verb.start, verb.end, new.replace("re", "ve") if verb.role == "has" else new)
        elif subject and said == "s":
            yield Edit(verb.start, verb.end, "'s")


def _redactions(text: str, spans: Collection[Span], edits: Sequence[Edit]) -> list[Edit]:
    taken = {at for edit in edits for at in range(edit.start, edit.end)}
    left = {start: "".join("\0" if at in taken else text[at] for at in range(start, end)) for start, end in spans}
    runs = ((start, run) for start in left for run in re.finditer(r"[^\0\s](?:[^\0]*[^\0\s])?", left[start]))
    return [Edit(start + run.start(), start + run.end(), "[redacted]") for start, run in runs]


def _subject(text: str, verb: Entity, subjects: Sequence[Mention]) -> Mention | None:
    """The pronoun straight after an auxiliary, as in "does she", or else the last one before it in its sentence."""
    later = bisect(subjects, verb.start, key=lambda mention: mention.start)
    if later < len(subjects) and _INVERTED.fullmatch(text, verb.start, subjects[later].start):
        return subjects[later]
    if later and not _ENDS_SENTENCE.search(text, subjects[later - 1].end, verb.start):
        return subjects[later - 1]
    return None


def _mask(cast: Cast, mention: Mention) -> str:
    if (mention.attribute, mention.role) == ("sex", "noun"):
        return f"[sex] {removal.neutral_noun(cast, mention)}"
    if mention.role == "clause":
        return f"is [{mention.attribute}]"
    if mention.attribute == "age" and (years := _YEARS.fullmatch(cast.said(mention))) and int(years[1]) < _CHILD_UNDER:
        return _MINOR
    return {"email": "[e-mail]", "title": "[sex] "}.get(mention.role, f"[{mention.attribute}]")


def _item(cast: Cast, mention: Mention) -> Hidden:
    return Hidden(attribute=mention.attribute, text=cast.said(mention).strip())


def _restored_sex(cast: Cast, hiding: Sequence[Mention], sent: str, labels: Collection[str]) -> str | None:
    """A reply's pronouns can be put back only where the request has one person, and nothing else for them to mean."""
    if THEY.search(cast.text) or other_antecedent(sent, 0, len(sent), labels) is not None:
        return None
    sexes = {sex_of(cast.said(m)) for m in hiding if m.role in ("pronoun", "title")}
    return cast.stated_sex if len(cast.people) <= 1 and len(sexes) == 1 else None
