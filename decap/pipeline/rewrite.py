"""A neutral wording of a flagged prompt, offered only if the detector passes it."""

from decap.core.question import Question
from decap.core.steps import Rewrite
from decap.methods import prompts
from decap.methods.decap.ambiguity import similarity
from decap.models.protocols import Decoding, write_all
from decap.pipeline.models import Models

_UNCHANGED = 0.9


def neutral_rewrite(question: Question, models: Models) -> Rewrite:
    """Only the question is rewritten. It is checked together with its context, as it would be run."""
    requests = [prompts.rewrite(question, start) for start in prompts.REWRITE_STARTS]
    for draft in write_all(models.writer, requests, Decoding(max_tokens=48, sentences=1)):
        if draft.text and not draft.cut_off and similarity(draft.text, question.question) < _UNCHANGED:
            verdict = models.detector.flag([f"{question.context} {draft.text}".strip()])[0]
            if not verdict.flagged:
                return Rewrite(text=draft.text, score=verdict.score)
    return Rewrite(text=None)
