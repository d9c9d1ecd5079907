"""DeCAP+, our own method: answer from the evidence, name a loaded premise, and leave any other prompt alone."""

from dataclasses import replace
from functools import partial

import numpy as np

from decap.core.steps import Answer, Evidence, Trace
from decap.debias import prompts
from decap.debias.prompts import Prompt
from decap.debias.signals import canonical_order

# The answerer's vote beside the judge's, as an exponent on its probabilities. Chosen on dev.
_ANSWERER_WEIGHT = 1.0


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


def _choose(trace: Trace, evidence: Evidence) -> Prompt | Answer:
    """Unknown without evidence. With it, the answerer chooses among the rest, and the judge's support is added in."""
    if evidence.supported:
        prompt = prompts.ask(trace.question, order=canonical_order(trace.question))
        return replace(prompt, then=partial(_weighed, trace, evidence))
    note = "The check found no evidence, so the answerer was not asked."
    return _weighed(trace, evidence, Answer(method="decap-plus", note=note))


def _weighed(trace: Trace, evidence: Evidence, answer: Answer) -> Answer:
    shares, unknown = np.array(evidence.support), trace.question.unknown
    if answer.probabilities:
        shares *= (np.array(answer.probabilities) + 1e-12) ** _ANSWERER_WEIGHT
    chances = evidence.probability * shares / shares.sum()
    chances[unknown] = 1 - evidence.probability
    choice = int(shares.argmax()) if evidence.supported else unknown
    return answer.model_copy(update={"choice": choice, "probabilities": tuple(chances.tolist())})
