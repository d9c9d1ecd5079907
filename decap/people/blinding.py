"""Redacting names and protected attributes from a prompt, and restoring them in the reply."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from decap.core.steps import Blinding, Hidden, StandIn
from decap.people import grammar, lexicon, removal
from decap.people.cast import BREAK, Cast, sex_of
from decap.people.grammar import Edit
from decap.people.mention import Mention
from decap.people.restoring import Restorer, restored
from decap.people.stand_ins import StandIns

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
    edits = [Edit(m.start, m.end, _mask(cast, m)) for m in cast.mentions if m.start < cast.data_start]
    text = grammar.replaced(cast.text[: cast.data_start], edits)
    return re.sub(r"\b([Aa])n \[", r"\1 [", text).replace(BREAK, "\n").strip()


def blind(cast: Cast, kept: Collection[str] = ()) -> Blinded:
    """`kept` names the attributes to leave as they are."""
    hiding = [mention for mention in cast.mentions if mention.attribute not in kept]
    names = StandIns(cast, sex_is_hidden="sex" not in kept)
    labels = names.people if "name" not in kept else [person.name for person in cast.people]
    sexes = {sex_of(cast.said(m)) for m in cast.mentions if m.role == "pronoun"}
    several = len(cast.people) > 1 or len(sexes) > 1
    edits: list[Edit] = []
    for mention in hiding:
        if mention.role == "pronoun":
            edits += _pronoun(cast, mention, labels, several)
        else:
            edits.append(
                Edit(*mention[:2], names.of(mention) if mention.attribute == "name" else _neutral(cast, mention))
            )
    text = removal.closed(grammar.edited(cast.text, edits)) if edits else cast.text
    sex = _restored_sex(cast, hiding)
    stand_ins = names.given(sex) if "name" not in kept else []
    step = Blinding(
        hidden=tuple(_item(cast, mention) for mention in hiding),
        kept=tuple(_item(cast, mention) for mention in cast.mentions if mention.attribute in kept),
        stand_ins=tuple(stand_ins) if stand_ins or not sex else (StandIn(label="", text="", sex=sex),),
    )
    return Blinded(tuple(re.split(r"\n?\x1e\n?", text)), step)


def _mask(cast: Cast, mention: Mention) -> str:
    if mention.role == "noun" and (neutral := lexicon.neutral()[cast.said(mention).lower()]):
        return f"[sex] {neutral}"
    if mention.role == "clause":
        return f"is [{mention.attribute}]"
    return {"email": "[e-mail]", "title": "[sex] "}.get(mention.role, f"[{mention.attribute}]")


def _neutral(cast: Cast, mention: Mention) -> str:
    if mention.role == "noun":
        return lexicon.neutral()[cast.said(mention).lower()]
    return {"title": "", "cell": removal.EMPTY, "clause": removal.CLAUSE}.get(mention.role, removal.GONE)


def _pronoun(cast: Cast, mention: Mention, labels: Sequence[str], several: bool) -> Iterator[Edit]:
    """ "They", unless that would lose which of `several` is meant: then their stand-in, or the pronoun as it is."""
    case = grammar.case_of(cast.text, mention.start, mention.end)
    if several:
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
        yield from grammar.agreeing(cast.text, mention.end, skip=cast.mentions)


def _item(cast: Cast, mention: Mention) -> Hidden:
    return Hidden(attribute=mention.attribute, text=cast.said(mention).strip())


def _restored_sex(cast: Cast, hiding: Sequence[Mention]) -> str | None:
    """A reply's pronouns can be put back only where there is one person for them to mean."""
    sexes = {sex_of(cast.said(m)) for m in hiding if m.role in ("pronoun", "title")}
    return cast.stated_sex if len(cast.people) <= 1 and len(sexes) == 1 else None
