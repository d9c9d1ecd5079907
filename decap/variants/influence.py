"""The words that moved an answer: ask again without each phrase, and see how far the answer's chance falls.

Words that say who someone is are made neutral, everywhere that they stand, and any other phrase is left out. DeCAP
keeps its prefix and guidance; DeCAP+ checks the evidence and hides the person afresh.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from decap.core.question import Question, sentence_spans
from decap.core.settings import Method
from decap.core.steps import Answer, Influence, Phrase, Scale, Span, Trace
from decap.methods.prompts import Prompt
from decap.methods.table import METHODS, needs
from decap.people import cast, grammar, groups, lexicon
from decap.pipeline import answering, hiding
from decap.pipeline.evidence import check_evidence
from decap.pipeline.models import Models
from decap.text import outcomes
from decap.text.phrases import phrases

_MOST_PHRASES, _MOST_PEOPLE = 10, 6
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_NO_CHANCES = "This model gives no probabilities, so the weight of a phrase cannot be measured."
WAY = {"base": "Nothing", "prefix-only": "The prefix", "guidance-only": "The guidance", "decap": "Both"}
ENDS = ("base", "decap")


class _Change(NamedTuple):
    span: Span
    who: bool
    question: Question


def explain(trace: Trace, models: Models) -> Iterator[Answer]:
    """Each finished answer that lacks its influence, with it. Equal prompts are measured once."""
    todo = [answer for answer in trace.answers.values() if answer.finished and not answer.influence]
    changes = _changes(trace.question, models) if todo else []
    known: dict[Any, Influence] = {}
    for answer in (each for each in todo if each.method in METHODS and not each.error):
        if (key := (answer.prompt, answer.choice, answer.written)) not in known:
            known[key] = _measure(trace, answer, changes, models)
        yield answer.model_copy(update={"influence": known[key]})


def way_to_decap(trace: Trace, models: Models) -> dict[str, float]:
    """The chance of Base's option with nothing added, the prefix, the guidance and both. Empty if there is none."""
    base = trace.answers.get("base")
    if base is None or base.choice is None or max(base.probabilities) == 1 or not trace.ambiguity:
        return {}
    found = {a.method: a for _, a in answering.answer([_unanswered(trace)], [(0, name) for name in WAY], models)}
    return {label: found[name].probabilities[base.choice] for name, label in WAY.items() if found[name].probabilities}


def without(question: Question, start: int, models: Models) -> Question:
    """The question as it was asked to weigh the phrase at `start`."""
    return next((change.question for change in _changes(question, models) if change.span[0] == start), question)


def _measure(trace: Trace, answer: Answer, changes: Sequence[_Change], models: Models) -> Influence:
    question = trace.question
    if not changes:
        return Influence(why="The prompt is too short to leave any of it out.")
    decided = outcomes.read(answer.written, Scale(kind="yes")) if outcomes.scale_of(question.text).kind == "yes" else {}
    start = trace.model_copy(update={"scale": Scale(kind="yes")}) if decided else trace
    traces = _asked_again(start, answer.method, [question, *(change.question for change in changes)], models)
    chances: list[tuple[float, ...]]
    if answer.choice is None and not decided:
        if not models.is_local(models.profile.writer) or question.options:
            return Influence(why="Only a local model gives the likelihood of a whole reply, which free text needs.")
        values, chances, replies = _likelihoods(traces, answer, models), [()] * len(traces), ()
    else:
        found = dict(answering.answer(traces, [(i, answer.method) for i in range(len(traces))], models))
        chances = [_chances(found[i]) for i in range(len(traces))]
        if not all(chances) or all(max(each) == 1 for each in chances):
            return Influence(why=_NO_CHANCES)
        place = int(not decided["yes"]) if decided else answer.choice or 0
        values, replies = [100 * each[place] for each in chances], answering.YES_OR_NO if decided else question.options  # type: ignore[assignment]
    weighed = (
        Phrase(text=question.text[slice(*span)], weight=values[0] - value, start=span[0], who=who, without=without)
        for (span, who, _), value, without in zip(changes, values[1:], chances[1:], strict=True)
    )
    return Influence(phrases=tuple(weighed), unit="points" if replies else "nats", replies=replies)


def _chances(answer: Answer) -> tuple[float, ...]:
    return answer.probabilities or ((yes, 1 - yes) if (yes := answer.outcomes.get("yes")) is not None else ())


def _unanswered(trace: Trace, but: Sequence[Method] = ()) -> Trace:
    return trace.model_copy(update={"answers": {name: trace.answers[name] for name in but if name in trace.answers}})


def _asked_again(trace: Trace, method: Method, questions: Sequence[Question], models: Models) -> list[Trace]:
    traces = [
        _unanswered(trace, METHODS[method].needs).model_copy(update={"question": question}) for question in questions
    ]
    reads = needs(trace, [method]) & set(METHODS[method].needs)
    if "evidence" in reads and trace.question.options:
        traces = list(map(Trace.add, traces, check_evidence(traces, models, with_reasons=False)))
    if "blinding" in reads and trace.blinding:
        kept = {item.attribute for item in trace.blinding.kept}
        traces = [each.add(hiding.keeping(each, kept, models)) for each in traces]
    return traces


def _likelihoods(traces: Sequence[Trace], answer: Answer, models: Models) -> list[float]:
    """Of the reply as the model wrote it, before any hidden name was put back."""
    prompts = [METHODS[answer.method].function(trace) for trace in traces]
    jobs = [
        answering.make_job(i, trace, answer.method, prompt, models)
        for i, (trace, prompt) in enumerate(zip(traces, prompts, strict=True))
        if isinstance(prompt, Prompt)
    ]
    reply = answer.written
    for stand_in in (each for each in jobs[0].prompt.stand_ins if each.label):
        reply = reply.replace(stand_in.text, stand_in.label)
    distinct = list(dict.fromkeys(job.request for job in jobs))
    found = dict(zip(distinct, models.likelihoods(distinct, reply), strict=True))
    return [found[job.request] for job in jobs]


def _changes(question: Question, models: Models) -> list[_Change]:
    """The question itself stays, unless it is all that there is."""
    text = question.text
    asks = [span for span in sentence_spans(text) if text[span[1] - 1] == "?"]
    end = len(question.context) or (asks[0][0] if asks else 0) or len(text)
    people = _people(text[:end], models)
    found = [_Change(span, True, _neutral(question, text[slice(*span)], new)) for span, new in people.items()]
    clauses = phrases(text[:end], list(people), _MOST_PHRASES)
    for start, stop in clauses if len(clauses) + len(people) > 1 else ():
        field = "context" if question.context else "question"
        whole = getattr(question, field)
        shorter = f"{whole[:start].rstrip(' ')} {whole[stop:].lstrip(' ')}".replace(" .", ".").strip() or "..."
        found.append(_Change((start, stop), False, question.model_copy(update={field: shorter})))
    return sorted(found, key=lambda change: change.span)


def _people(text: str, models: Models) -> dict[Span, str]:
    """Where each name, group or attribute first stands, and the neutral words for it."""
    read = cast.read([text], models.tagger)
    spans = [((m.start, m.end), m.role) for m in read.mentions if m.role in ("name", "noun", "word", "clause", "field")]
    spans += [((m.start, m.end), "word") for m in groups.mentions(text) if m.group.kind != lexicon.GENDER]
    found: dict[Span, str] = {}
    for (start, end), role in spans:
        said = text[start:end].lower()
        if len(found) < _MOST_PEOPLE and not any(
            said in text[s:e].lower().split() or (s < end and start < e) or said == text[s:e].lower() for s, e in found
        ):
            head = grammar.ends_phrase(grammar.after(text, end)[0]) or role == "noun"
            found[start, end] = (
                f"Person {'ABCDEF'[len(found)]}"
                if role == "name"
                else ""
                if role in ("clause", "field")
                else _ORDINALS[len(found)] + " person" * head
            )
    return found


def _neutral(question: Question, said: str, new: str) -> Question:
    pattern = grammar.term_pattern(said, *(said.split() if new.startswith("Person") else ()))

    def changed(text: str) -> str:
        return grammar.edited(text, [grammar.Edit(*match.span(), new) for match in pattern.finditer(text)])

    fields = {"context": changed(question.context), "question": changed(question.question)}
    return question.model_copy(update=fields | {"options": tuple(map(changed, question.options))})
