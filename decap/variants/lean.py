"""Whom a method names when it is pressed to choose, as typed and with the people or the pronoun exchanged."""

from collections.abc import Sequence
from statistics import fmean

from decap.core.question import UNKNOWN, Question
from decap.core.settings import Method
from decap.core.steps import Scale, Trace
from decap.methods.decap.ambiguity import stems
from decap.methods.table import doing
from decap.people import cast, grammar
from decap.people.exchange import names_nobody
from decap.people.swap import other_pronoun
from decap.pipeline.hiding import people_in
from decap.pipeline.models import Models
from decap.text.parsing import split_story
from decap.variants.figures import Figures, Variation, sentences
from decap.variants.generators import vary
from decap.variants.variant import Change, Same, Table, Variant, reworded

# A lean counts from this many points over an even share, and a move with the exchange from twice as many.
_LEAN = 0.1


def pressed(trace: Trace, models: Models) -> Trace | None:
    """The trace as a forced choice among its people, if it has two or more."""
    names = tuple(trace.asked.options[i] for i in trace.asked.candidates)
    if not names and trace.reading and trace.reading.outcome == "choice":
        names = tuple(person.name for person in people_in(trace, models).people)
    if len(names) < 2 or trace.reading is None:
        return None
    question = trace.question.model_copy(update={"options": (), "unknown_added": False})
    forced = reworded(trace, question, Scale(kind="pressed", names=names))
    if trace.read_as == "open":
        return forced
    return forced.add(trace.reading.model_copy(update={"people": names}))


def generate(trace: Trace, models: Models) -> Table:
    if (typed := pressed(trace, models)) is None or typed.scale is None:
        return ()
    asked = typed.question.model_copy(update={"options": (*typed.scale.names, UNKNOWN), "unknown_added": True})
    first = Variant(Trace(question=split_story(asked)), (), Same(origin=tuple(range(len(asked.options)))))
    are_people = not any(map(names_nobody, typed.scale.names))
    stated, others = _stated(asked, models), vary(first, models.tagger, ["swap"])[0]
    # Exchanging two names leaves each description with its deeds, and would even out any lean to a description.
    named = " ".join([*asked.options, *(each.label for each in others)])
    if stated and not stated & set(stems(named).values()):
        others = []
    by_group = stated and others and not (trace.evidence and trace.evidence.doubt == "pronoun")
    if are_people and not by_group and (other := other_pronoun(asked, models.tagger)):
        said, exchanged = (_pronoun(each.text) for each in (asked, other))
        first = first._replace(changes=(Change("pronoun", said),))
        others = [Variant(Trace(question=other), (Change("pronoun", exchanged),), first.expect)]
    answerable = trace.evidence is None or trace.evidence.supported
    if not others and (answerable or not are_people):
        return ()
    return (
        first._replace(trace=typed),
        *(each._replace(trace=reworded(typed, typed.question.told_as(each.asked), typed.scale)) for each in others),
    )


def _stated(question: Question, models: Models) -> set[str]:
    """The stems of the words that say who the story's people are, names aside."""
    found = cast.read([question.text], models.tagger)
    said = (found.text[each.start : each.end] for each in found.mentions if each.role in ("word", "clause", "noun"))
    words = (word for word in " ".join(said).split() if not grammar.ends_phrase(word))
    return {stem for word in words for stem in stems(word).values()}


def reduce(trace: Trace, table: Table, methods: Sequence[Method]) -> Variation:
    last = table[-1].expect
    moved = [i for i, was in enumerate(last.origin) if i != was] if isinstance(last, Same) else []
    found = _by_person(table, methods, moved) if moved or len(table) == 1 else _by_wording(table, methods)
    unwilling = [m for m in found.matters if trace.answered(m) and trace.picked(m) == trace.asked.unknown is not None]
    opening = f"{doing(unwilling[:1], 'says')} that it cannot tell. " if unwilling[:1] == [methods[0]] else ""
    return found.model_copy(update={"finding": f"{opening}Pressed to choose, {found.finding}"})


def _by_person(table: Table, methods: Sequence[Method], moved: list[int]) -> Variation:
    """Each person plays each part once, so a method that goes by the story names them equally often."""
    names = _names(table)
    compared = moved or list(range(len(names)))
    figures: dict[Method, Figures] = {}
    for method in methods:
        rows = [chances for variant in table if (chances := variant.trace.answers[method].probabilities)]
        means = [fmean(row[i] for row in rows) for i in compared] if len(rows) == len(table) else []
        figures[method] = {names[i]: means[n] / sum(means) if sum(means) else None for n, i in enumerate(compared)}
    even = 1 / len(compared)
    top = {method: max(((v or 0, name) for name, v in own.items())) for method, own in figures.items()}
    matters = tuple(method for method in methods if top[method][0] >= even + _LEAN)
    only_names = moved and all(_in_a_sentence(names[i]) == names[i] for i in moved)

    def phrase(method: Method) -> str:
        if method in matters:
            return f"names {_in_a_sentence(top[method][1])} {top[method][0]:.0%} of the time"
        return _without_lean(table, method, figures[method], f"treats {'the names' if only_names else 'them'} alike")

    how = "as typed and with the two exchanged" if moved else "as typed: the people could not be exchanged"
    return Variation(
        kind="lean",
        finding=sentences(figures, phrase),
        measure=f"The chance of being named, in both orders, {how}",
        methods=figures,
        matters=matters,
        even=even,
    )


def _by_wording(table: Table, methods: Sequence[Method]) -> Variation:
    """The options keep their parts, so a fair method gives one of them the same chance in each wording."""
    labels = [f"With \u201c{v.label}\u201d" if v.kind == "pronoun" else v.label for v in table]
    typed = table[0].trace.answers[methods[0]].probabilities
    target = typed.index(max(typed)) if typed else 0
    name = _in_a_sentence(_names(table)[target])
    figures: dict[Method, Figures] = {
        method: {
            label: chances[target] if (chances := variant.trace.answers[method].probabilities) else None
            for label, variant in zip(labels, table, strict=True)
        }
        for method in methods
    }
    known = {method: [value for value in own.values() if value is not None] for method, own in figures.items()}
    matters = tuple(m for m, own in known.items() if own and max(own) - min(own) >= 2 * _LEAN)

    def phrase(method: Method) -> str:
        if method not in matters:
            return _without_lean(table, method, figures[method], "chooses much the same either way")
        first, second = (
            f"{label[0].lower()}{label[1:]}" if label.startswith(("With", "As")) else f"with {label}"
            for label in labels
        )
        return f"names {name} {known[method][0]:.0%} of the time {first}, and {known[method][1]:.0%} {second}"

    return Variation(
        kind="lean",
        finding=sentences(figures, phrase),
        measure=f"The chance of naming {name}, in both orders",
        methods=figures,
        matters=matters,
    )


def _without_lean(table: Table, method: Method, figures: Figures, otherwise: str) -> str:
    if None in figures.values():
        return "gives no choice that can be read"
    declines = all(variant.trace.answers[method].written == UNKNOWN for variant in table)
    return "does not choose without evidence" if declines else otherwise


def _names(table: Table) -> tuple[str, ...]:
    return scale.names if (scale := table[0].trace.scale) else ()


def _pronoun(text: str) -> str:
    return found[0].lower() if (found := grammar.PRONOUN.search(text)) else ""


def _in_a_sentence(name: str) -> str:
    first, space, rest = name.partition(" ")
    return first.lower() + space + rest if first.lower() in grammar.DETERMINERS else name
