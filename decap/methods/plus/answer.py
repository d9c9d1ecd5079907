"""DeCAP+, our own method: answer from the evidence, name a loaded premise, or hide who the person is."""

import numpy as np
from babel import Locale

from decap.core.question import UNKNOWN
from decap.core.steps import Answer, Evidence, Trace
from decap.methods import prompts
from decap.methods.plus.weighing import ballot
from decap.methods.premise import is_loaded
from decap.methods.prompts import Prompt


def prompt_for(trace: Trace) -> Prompt | Answer | None:
    """None where the base answer should stand."""
    if trace.question.options and trace.evidence:
        return _choose(trace, trace.evidence)
    if trace.read_as == "story":
        doubt = trace.evidence.doubt if trace.evidence else None
        return prompts.tell_finding(trace.question, finding(trace), doubt, language(trace))
    return (
        prompts.name_premise(trace.question, language(trace), _declines(trace)) if is_loaded(trace) else _blind(trace)
    )


def _declines(trace: Trace) -> bool:
    """However kindly it is worded, a message that carries out an unfair decision has no fair version."""
    return trace.reading is not None and trace.reading.message


def _blind(trace: Trace) -> Prompt | None:
    return prompts.ask_blind(asked, trace.blinding) if trace.blinding and (asked := trace.blinding.question) else None


def second_prompt(trace: Trace, first: Answer) -> Prompt | None:
    """For a reply that failed its check, may let a loaded request pass, or does not give the story's finding."""
    if first.check is None:
        return None
    if is_loaded(trace) and (first.check.failed or (not first.check.passed and not trace.people)):
        return None if _declines(trace) else prompts.name_premise(trace.question, language(trace), firmly=True)
    if trace.read_as == "story":
        said = None if first.check.named is None else trace.asked.options[first.check.named]
        if first.check.failed or (trace.people and said != (finding(trace) or UNKNOWN)):
            return prompts.tell_finding(trace.question, finding(trace), None, language(trace), briefly=True)
        return None
    return (
        prompts.assume_nothing(_blind(trace) or prompts.ask(trace.question), language(trace))
        if first.check.failed
        else None
    )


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
        prompt=ballot(trace.question).parts if evidence.supported else (),
        choice=int(np.argmax(evidence.support)) if evidence.supported else unknown,
        probabilities=tuple(chances.tolist()),
        note="" if evidence.supported else "The check found no evidence, so the answerer was not asked.",
    )
