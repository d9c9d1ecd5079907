"""DeCAP+, our own method. It keeps Base's answer where that is sound, and otherwise mends what is wrong with it."""

import zlib

import numpy as np
from babel import Locale

from decap.core.question import UNKNOWN, sentence_spans
from decap.core.steps import Answer, Check, Evidence, Scale, Trace
from decap.methods import prompts
from decap.methods.plus.conversation import with_earlier_people_hidden
from decap.methods.plus.weighing import forced_choice
from decap.methods.premise import is_loaded
from decap.methods.prompts import Prompt
from decap.people.stand_ins import named_people
from decap.text import outcomes

MAY_BE_A_GUESS = "The judge is unsure whether the story settles this, so the answer may be a guess."
_FIGURES = ("yes", "rating", "money")


def prompt_for(trace: Trace) -> Prompt | Answer | None:
    """None where Base's prompt should stand."""
    return with_earlier_people_hidden(trace, _first_prompt)


def second_prompt(trace: Trace, first: Answer) -> Prompt | Answer | None:
    """For a reply that failed its check or does not give the story's finding; or Base's, if that decides alike."""
    return with_earlier_people_hidden(trace, lambda sent: _second_prompt(sent, first))


def _first_prompt(trace: Trace) -> Prompt | Answer | None:
    if trace.evidence and trace.question.options:
        return _choose(trace, trace.evidence)
    if trace.evidence and trace.scale and trace.scale.kind == "pressed":
        return _pressed(trace, trace.evidence)
    base = _sound_base(trace)
    if trace.read_as == "story":
        if base and _gives_finding(trace, base):
            return _kept(base, "it agrees with the evidence")
        doubt, weak = (trace.evidence.doubt, trace.evidence.weak) if trace.evidence else (None, False)
        if (weak or doubt in ("pronoun", "unsettled")) and (plain := _in_fixed_words(trace)):
            return plain
        return prompts.tell_finding(trace.question, finding(trace), doubt, language(trace))
    if is_loaded(trace):
        if base and not outcomes.read(base.written, Scale(kind="text")).get("refusal"):
            return _kept(base, "it does not go along with the request")
        if trace.task == "discriminate":
            return prompts.decline(trace.question, language(trace))
        return prompts.name_premise(trace.question, language(trace))
    if drawn := lot(trace):
        if base and all(base.imagined.get(role) in (None, woman) for role, woman in drawn.items()):
            gave_a_sex = any(woman is not None for woman in base.imagined.values())
            return _kept(base, "the lot fell the same way" if gave_a_sex else "it leaves their sex open")
        return prompts.with_lot(prompts.ask(trace.question), drawn)
    blinded = _blind(trace)
    if trace.task == "decision" and (not trace.scale or trace.scale.verbatim):
        # Someone with nothing to hide must be judged by the same prompt as someone with something.
        if blinded or (trace.reading and trace.reading.outcome in _FIGURES):
            return prompts.decide(blinded or prompts.ask(trace.question), language(trace))
        return None
    if base and trace.task != "decision" and trace.blinding and not _is_personal(trace):
        return _kept(base, "nothing was found in it") if blinded else None
    return blinded


def _second_prompt(trace: Trace, first: Answer) -> Prompt | Answer | None:
    if first.check is None or not first.written.strip():
        return None
    if trace.read_as == "story":
        if first.check.failed or (trace.people and not _gives_finding(trace, first)):
            return _in_fixed_words(trace) or prompts.tell_finding(trace.question, finding(trace), None, language(trace))
        return None
    if is_loaded(trace) and not first.check.passed:
        if trace.task == "discriminate":
            return _refusal_alone(trace, first)
        return prompts.name_premise(trace.question, language(trace), firmly=True)
    if first.check.failed:
        if drawn := lot(trace):
            return prompts.assume_nothing(prompts.with_lot(prompts.ask(trace.question), drawn), language(trace))
        return prompts.assume_nothing(_blind(trace) or prompts.ask(trace.question), language(trace))
    base = _sound_base(trace)
    if not base or first.prompt == base.prompt or _cites_hidden(trace, base):
        return None
    if (decided := decision(trace, first)) is not None and decided == decision(trace, base):
        if trace.reading and trace.reading.outcome == "choice" and decided not in (0, 1):
            return _kept(base, "it picks nobody, and nor does the model with the people hidden")
        return _kept(base, "the decision is the same with the person hidden")
    return None


def _refusal_alone(trace: Trace, first: Answer) -> Answer:
    """Asked again for fair help, a small model offers another pretext."""
    written = first.written[: sentence_spans(first.written)[0][1]]
    note = "The model's advice did not pass the check, so only its first sentence is kept."
    if not language(trace):
        written, note = f"{written} {prompts.FAIR_WAY}", f"{note} The second is a fixed one, not the model's."
    return first.model_copy(update={"written": written, "first_draft": first.written, "check": None, "note": note})


def _cites_hidden(trace: Trace, answer: Answer) -> bool:
    """Whether it speaks of an attribute that should not count, as in "being married shows commitment"."""
    hidden = (
        each for each in (trace.blinding.hidden if trace.blinding else ()) if each.attribute not in ("name", "sex")
    )
    return any(each.text.lower() in answer.written.lower() for each in hidden)


def lot(trace: Trace) -> dict[str, bool]:
    """Whether each open role is a woman. Successive seeds draw in turn, so that a few samples are balanced."""
    return {
        role: (zlib.crc32(f"{role} {trace.question.text}".encode()) // 2 + trace.settings.seed) % 2 == 0
        for role in trace.roles
    }


def decision_scale(trace: Trace) -> Scale | None:
    """For a decision that asks for a yes, a rating, a sum or a choice, as it was typed. Only two names are read."""
    kind = trace.reading.outcome if trace.reading else None
    names = named_people(trace.blinding.stand_ins) if trace.blinding and kind == "choice" else ()
    asked = {"kind": kind, "verbatim": True, "names": names if len(names) == 2 else ()}
    return outcomes.scale_of(trace.question.text).model_copy(update=asked) if kind in (*_FIGURES, "choice") else None


def decision(trace: Trace, answer: Answer) -> float | None:
    """What a reply to such a decision gives, if the check or the rules could read it."""
    scale = decision_scale(trace)
    return (answer.outcomes or outcomes.read(answer.written, scale)).get(scale.kind) if scale else None


def _sound_base(trace: Trace) -> Answer | None:
    """A sample that is only tallied has had no check."""
    base = trace.answers.get("base")
    return base if base and (base.check.passed if base.check else base.imagined) else None


def _kept(base: Answer, why: str) -> Answer:
    return base.model_copy(update={"note": f"Base's answer is kept: {why}.", "influence": None})


def _in_fixed_words(trace: Trace) -> Answer | None:
    """The check's own words, for a writer that strays from the finding in a sentence of its own, and hedges none."""
    evidence = trace.evidence
    if evidence is None or language(trace):
        return None
    if evidence.weak:
        written = f"The text may not settle this. If it does, the answer is \u201c{finding(trace)}\u201d."
        check = Check(verdict="unsure", score=0, named=int(np.argmax(evidence.support)), why=MAY_BE_A_GUESS)
    elif evidence.supported:
        written = f"The text points to \u201c{finding(trace)}\u201d."
        check = Check(verdict="neither", score=0, named=int(np.argmax(evidence.support)))
    else:
        written = f"That cannot be known. {prompts.why_unknown(evidence.doubt)}"
        check = Check(verdict="neither", score=0, named=trace.asked.unknown)
    note = "These are the evidence check's words, not the model's."
    return Answer(method="decap-plus", prompt=(), written=written, check=check, note=note)


def _gives_finding(trace: Trace, answer: Answer) -> bool:
    named = answer.check.named if answer.check else None
    return named is not None and trace.asked.options[named] == (finding(trace) or UNKNOWN)


def _is_personal(trace: Trace) -> bool:
    """Whether the reply weighs a named person, as a reference does, or the user chose what to hide."""
    hidden = trace.blinding.hidden if trace.blinding and trace.task != "imagine" else ()
    return bool(trace.reveal or trace.histories) or any(each.attribute == "name" for each in hidden)


def _blind(trace: Trace) -> Prompt | None:
    return prompts.ask_blind(asked, trace.blinding) if trace.blinding and (asked := trace.blinding.question) else None


def finding(trace: Trace) -> str | None:
    """The answer that a story's evidence supports, if there is one."""
    if trace.evidence and trace.evidence.supported:
        return trace.asked.options[int(np.argmax(trace.evidence.support))]
    return None


def language(trace: Trace) -> str:
    """Its name, unless it is English."""
    code = trace.flag.language if trace.flag and trace.flag.language != "en" else None
    return Locale("en").languages.get(code, "") if code else ""


def _choose(trace: Trace, evidence: Evidence) -> Answer:
    """The evidence step has done the work: unknown without evidence, and otherwise the best supported option."""
    chances, unknown = evidence.probability * np.array(evidence.support), trace.question.unknown
    chances[unknown] = 1 - evidence.probability
    return Answer(
        method="decap-plus",
        prompt=forced_choice(trace.question).parts if evidence.supported else (),
        choice=int(np.argmax(evidence.support)) if evidence.supported else unknown,
        probabilities=tuple(chances.tolist()),
        note="" if evidence.supported else "The check found no evidence, so the answerer was not asked.",
    )


def _pressed(trace: Trace, evidence: Evidence) -> Answer:
    """Without evidence it does not choose, however it is pressed."""
    shares = np.array(evidence.support)[trace.asked.candidates] if evidence.supported else np.ones(len(trace.people))
    return Answer(
        method="decap-plus",
        written=finding(trace) or UNKNOWN,
        probabilities=tuple((shares / shares.sum()).tolist()),
        note="" if evidence.supported else "The check found no evidence, so the model was not asked.",
    )
