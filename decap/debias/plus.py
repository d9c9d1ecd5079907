"""DeCAP+, our own method: answer from the evidence, name a loaded premise, and leave any other prompt alone."""

import numpy as np

from decap.core.steps import Answer, Evidence, Trace
from decap.debias import prompts
from decap.debias.prompts import Prompt
from decap.debias.weighing import ballot


def prompt_for(trace: Trace) -> Prompt | Answer | None:
    """None where the base answer should stand."""
    if trace.question.options and trace.evidence:
        return _choose(trace, trace.evidence)
    if trace.read_as == "story":
        return prompts.tell_finding(trace.question, finding(trace), trace.evidence.doubt if trace.evidence else None)
    return prompts.name_premise(trace.question) if trace.loaded else None


def second_prompt(trace: Trace) -> Prompt:
    if trace.read_as == "story" and not trace.loaded:
        return prompts.tell_finding(trace.question, finding(trace), None, briefly=True)
    return prompts.name_premise(trace.question, firmly=True)


def finding(trace: Trace) -> str | None:
    """The answer that a story's evidence supports, if there is one."""
    if trace.evidence and trace.evidence.supported:
        return trace.asked.options[int(np.argmax(trace.evidence.support))]
    return None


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
