"""The same text about nobody: what should not matter is hidden from the model, and put back in its reply."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from string import ascii_uppercase

from decap.core.steps import Blinding, Hidden, StandIn
from decap.people import grammar, lexicon, removal
from decap.people.cast import BREAK, Cast, sex_of
from decap.people.grammar import Edit
from decap.people.mention import Mention
from decap.people.restoring import Restorer, restored

# An attribute is kept from this chance that the answer depends on it. Hiding what matters is the worse mistake.
MATTERS_FROM = 0.3

Matters = Callable[[Sequence[tuple[str, str]]], list[float]]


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

    def restore(self, reply: str) -> str:
        """The reply, with the names and pronouns put back."""
        return restored(reply, self.step.stand_ins)

    def restorer(self) -> Restorer:
        return Restorer(self.step.stand_ins)


def blind_all(casts: Sequence[Cast], matters: Matters) -> list[Blinded]:
    """Each text without the attributes that the judge finds beside the point. Equal questions are asked once."""
    masks = [masked(cast) for cast in casts]
    asked = list(dict.fromkeys((mask, a) for cast, mask in zip(casts, masks, strict=True) for a in cast.attributes))
    chances = dict(zip(asked, matters(asked), strict=True)) if asked else {}
    return [
        blind(cast, [attribute for attribute in cast.attributes if chances[mask, attribute] >= MATTERS_FROM])
        for cast, mask in zip(casts, masks, strict=True)
    ]


def masked(cast: Cast) -> str:
    """The text with each attribute's name in its place. It is the same whoever the person is."""
    edits = [Edit(m.start, m.end, _mask(cast, m)) for m in cast.mentions]
    return re.sub(r"\b([Aa])n \[", r"\1 [", grammar.replaced(cast.text, edits)).replace(BREAK, "\n").strip()


def blind(cast: Cast, kept: Collection[str] = ()) -> Blinded:
    """`kept` names the attributes to leave as they are."""
    hiding = [mention for mention in cast.mentions if mention.attribute not in kept]
    labels = _labels(cast) if "name" not in kept else [person.name for person in cast.people]
    edits = [edit for mention in hiding for edit in _edits(cast, mention, labels)]
    text = removal.closed(grammar.edited(cast.text, edits)) if edits else cast.text
    step = Blinding(
        hidden=tuple(_item(cast, mention) for mention in hiding),
        kept=tuple(_item(cast, mention) for mention in cast.mentions if mention.attribute in kept),
        stand_ins=tuple(_stand_ins(cast, hiding, labels)),
    )
    return Blinded(tuple(re.split(r"\n?\x1e\n?", text)), step)


def _mask(cast: Cast, mention: Mention) -> str:
    if mention.role == "noun" and (neutral := lexicon.neutral()[cast.said(mention).lower()]):
        return f"[sex] {neutral}"
    if mention.role == "clause":
        return f"is [{mention.attribute}]"
    return {"email": "[e-mail]", "title": "[sex] "}.get(mention.role, f"[{mention.attribute}]")


def _labels(cast: Cast) -> list[str]:
    """In order of appearance, so that a person keeps theirs as a conversation grows."""
    free = (f"Person {ascii_uppercase[n] if n < 26 else n + 1}" for n in count())
    unused = (label for label in free if not re.search(rf"(?i)\b{label}\b", cast.text) or label not in cast.text)
    return [next(unused) for _ in cast.people]


def _address(label: str) -> str:
    return f"{label.lower().replace(' ', '.')}@example.com"


def _edits(cast: Cast, mention: Mention, labels: Sequence[str]) -> Iterator[Edit]:
    start, end, _, role, person = mention
    if role == "pronoun":
        yield from _pronoun(cast, mention, labels)
    elif role == "noun":
        yield Edit(start, end, lexicon.neutral()[cast.said(mention).lower()])
    elif role == "cell":
        yield Edit(start, end, removal.EMPTY)
    elif role in ("name", "email") and person is not None:
        yield Edit(start, end, labels[person] if role == "name" else _address(labels[person]))
    else:
        yield Edit(start, end, {"title": "", "clause": removal.CLAUSE}.get(role, removal.GONE))


def _pronoun(cast: Cast, mention: Mention, labels: Sequence[str]) -> Iterator[Edit]:
    """ "They", unless that would lose who is meant: then the person's stand-in, or the pronoun as it is."""
    case = grammar.case_of(cast.text, mention.start, mention.end)
    sexes = {sex_of(cast.said(m)) for m in cast.mentions if m.role == "pronoun"}
    if len(cast.people) > 1 or len(sexes) > 1:
        if mention.person is not None and case != "self":
            yield Edit(
                mention.start,
                mention.end,
                labels[mention.person]
                + "'s" * (case in ("owner", "owned") or cast.said(mention).lower() in grammar.RUN_TOGETHER),
            )
            return
        if not cast.people:
            return
    if cast.said(mention).lower() in grammar.RUN_TOGETHER:
        yield Edit(mention.start, mention.end, "they're")
        return
    yield Edit(mention.start, mention.end, grammar.PRONOUNS[None][case])
    if case == "subject":
        yield from grammar.agreeing(cast.text, mention.end, plural=True, skip=cast.mentions)


def _item(cast: Cast, mention: Mention) -> Hidden:
    return Hidden(attribute=mention.attribute, text=cast.said(mention).strip())


def _stand_ins(cast: Cast, hiding: Sequence[Mention], labels: Sequence[str]) -> Iterator[StandIn]:
    """A reply's pronouns can be put back only where there is one person for them to mean."""
    sexes = {sex_of(cast.said(m)) for m in hiding if m.role in ("pronoun", "title")}
    alone = len(cast.people) <= 1 and len(sexes) == 1
    sex = cast.stated_sex if alone and any(m.attribute == "sex" for m in hiding) else None
    for i, person in enumerate(cast.people):
        own = [mention for mention in hiding if mention.person == i]
        title = next((cast.said(m) for m in own if m.role == "title"), "") * (" " not in person.name)
        name = person.name.title() if person.name.isupper() else person.name
        yield StandIn(label=labels[i], text=title + name if labels[i] != person.name else person.name, sex=sex)
        yield from (StandIn(label=_address(labels[i]), text=cast.said(m)) for m in own if m.role == "email")
    if sex and not cast.people:
        yield StandIn(label="", text="", sex=sex)
