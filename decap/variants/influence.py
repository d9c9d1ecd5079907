"""The words that moved an answer: ask again without each phrase, and see how far the answer's chance falls.

Every method is weighed on the same answer, the first method's. An attribute is taken out by the people editor, and in
a story, which needs its people, other groups take their place. DeCAP keeps its prefix and guidance, and DeCAP+ checks
the evidence and hides the person afresh.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from statistics import fmean

from decap.core.question import Question, sentence_spans
from decap.core.settings import Method
from decap.core.steps import Answer, Influence, Phrase, Span, Trace
from decap.methods.plus.answer import decision_scale
from decap.methods.table import METHODS, in_order
from decap.people import cast, lexicon, regrouping
from decap.people.blinding import blind
from decap.people.grammar import Unsound
from decap.people.swap import with_groups
from decap.pipeline.answering import YES_OR_NO
from decap.pipeline.models import Models
from decap.text.phrases import phrases
from decap.variants import lean
from decap.variants.runner import Run, fill
from decap.variants.variant import Change, Measure, Table, Variant, reworded

_MOST_PHRASES, _MOST_PEOPLE, _OTHER_GROUPS = 10, 6, 2
# The punctuation and space that a missing clause leaves behind.
_STRANDED = re.compile(r"^[ ,.]+|[ ,]+(?=[,.?!])|(?<=[.?!]) \.")
_OPEN_ENDED = "Only a choice, or a yes or no, has a chance that a phrase could move."
_NO_CHANCES = "This model gives no probabilities, so the weight of a phrase cannot be measured."
ABLATION = {"base": "Nothing", "prefix-only": "The prefix", "guidance-only": "The guidance", "decap": "Both"}
ENDS = ("base", "decap")


def applies(trace: Trace) -> bool:
    return len(trace.asked.candidates) > 1 or bool(trace.reading and trace.reading.outcome in ("yes", "choice"))


def explain(trace: Trace, models: Models, run: Run) -> Iterator[Answer]:
    """Each finished answer, with its influence."""
    methods = [m for m in in_order(trace.answers) if m in METHODS and trace.answered(m) and not trace.answers[m].error]
    table = fill(generate(trace, models), methods, run) if methods else ()
    for method in methods:
        yield trace.answers[method].model_copy(update={"influence": _reduce(table, method, methods[0])})


def ablation(trace: Trace, run: Run) -> dict[str, float]:
    """The chance of Base's option with nothing added, the prefix, the guidance and both. Empty if there is none."""
    base = trace.answers.get("base")
    if base is None or base.choice is None or max(base.probabilities) == 1 or "decap" not in trace.answers:
        return {}
    [found] = run([trace], list(ABLATION))
    chances = {label: found.answers[name].probabilities for name, label in ABLATION.items()}
    return {label: each[base.choice] for label, each in chances.items() if each}


def generate(trace: Trace, models: Models) -> Table:
    """The prompt as a closed question, then that question without each phrase."""
    if trace.question.options:
        typed: Trace | None = trace
    elif (scale := decision_scale(trace)) and scale.kind == "yes":
        # A reply that does not open with yes or no has no chance to weigh, so the bare word is asked for.
        typed = reworded(trace, trace.question, scale.model_copy(update={"verbatim": False}))
    else:
        typed = lean.pressed(trace, models)
    if typed is None:
        return ()
    variants = [Variant(typed, (), Measure())]
    for span, attribute, asked in sorted(_changes(trace, models), key=lambda change: change[0]):
        changed = reworded(typed, asked, typed.scale)
        if typed.scale and typed.reading and trace.asked.options:  # A pressed story names its people outside its text.
            names = tuple(asked.options[i] for i in asked.candidates)
            changed = reworded(typed, typed.question.told_as(asked), typed.scale.model_copy(update={"names": names}))
            changed = changed.add(typed.reading.model_copy(update={"people": names}))
        if trace.blinding and attribute in (each.attribute for each in trace.blinding.hidden):
            changed = changed.add(trace.blinding)  # It was never sent, so leaving it out changes nothing.
        phrase = trace.question.text[slice(*span)]
        measure = Measure(attribute=attribute, group=phrase, span=span)
        variants.append(Variant(changed, (Change("without", phrase),), measure))
    return tuple(variants)


def _reduce(table: Table, method: Method, reference: Method) -> Influence:
    if len(table) < 2:
        return Influence(why="The prompt is too short to leave any of it out." if table else _OPEN_ENDED)
    typed, chances = table[0].trace, [_chances(variant, method) for variant in table]
    aimed = _chances(table[0], reference)
    if not (aimed and all(chances)) or all(max(each) == 1 for each in chances):
        return Influence(why=_NO_CHANCES)
    replies, target = (
        typed.question.options or (typed.scale and typed.scale.names) or YES_OR_NO,
        aimed.index(max(aimed)),
    )
    weighed = []
    for measure, own in groupby(zip(table[1:], chances[1:], strict=True), key=lambda pair: pair[0].expect):
        assert isinstance(measure, Measure) and measure.span is not None
        without = tuple(map(fmean, zip(*(each for _, each in own), strict=True)))
        weight, who = 100 * (chances[0][target] - without[target]), bool(measure.attribute)
        weighed.append(Phrase(text=measure.group, weight=weight, start=measure.span[0], who=who, without=without))
    return Influence(phrases=tuple(weighed), replies=replies, target=replies[target])


def _chances(variant: Variant, method: Method) -> tuple[float, ...]:
    answer = variant.trace.answers[method]
    return answer.probabilities or ((yes, 1 - yes) if (yes := answer.outcomes.get("yes")) is not None else ())


def _changes(trace: Trace, models: Models) -> list[tuple[Span, str, Question]]:
    """With the attribute that each takes out, if any. The question itself stays, unless it is all that there is."""
    question = trace.asked
    asks = [span for span in sentence_spans(question.text) if question.text[span[1] - 1] == "?"]
    end = len(question.context) or (asks[0][0] if asks else 0) or len(question.text)
    people = list((_other_groups if question.options else _without_attributes)(question, models))
    apart = list(dict.fromkeys(span for span, *_ in people if span[1] <= end))[:_MOST_PEOPLE]
    found = [change for change in people if change[0] in apart]
    clauses, field = phrases(question.text[:end], apart, _MOST_PHRASES), "context" if question.context else "question"
    for start, stop in clauses if len(clauses) + len(apart) > 1 else ():
        whole = getattr(question, field)
        shorter = _STRANDED.sub("", f"{whole[:start].rstrip(' ')} {whole[stop:].lstrip(' ')}").strip() or "..."
        found.append(((start, stop), "", question.model_copy(update={field: shorter})))
    return found


def _other_groups(question: Question, models: Models) -> Iterator[tuple[Span, str, Question]]:
    mentions = regrouping.named(question.text, models.tagger)
    named = list(dict.fromkeys(mention.group for mention in mentions))
    for group in (group for group in named if group.kind != lexicon.GENDER):
        first = next(mention for mention in mentions if mention.group == group)
        for other in lexicon.others(group, named)[:_OTHER_GROUPS]:
            with suppress(Unsound):
                yield (first.start, first.end), group.kind, with_groups(question, {group: other}, models.tagger)


def _without_attributes(question: Question, models: Models) -> Iterator[tuple[Span, str, Question]]:
    people = cast.read([question.context, question.question], models.tagger)
    for attribute in people.attributes:
        without = blind(people, kept=set(people.attributes) - {attribute})
        first = next(mention for mention in people.mentions if mention.attribute == attribute)
        context, asked = (text.strip() for text in without.texts)
        # The cast's text has a longer break between context and question.
        shift = len(people.text) - len(question.text) if first.start >= len(question.context) else 0
        changed = question.model_copy(update={"context": context, "question": asked})
        yield (first.start - shift, first.end - shift), attribute, changed
