"""Which sentence of a story decided its answer. Only a reader needs this, so it is found after the answers."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import log_softmax

from decap.core.question import Question, sentence_spans
from decap.core.steps import Evidence, Span, Trace
from decap.judge import prompts
from decap.judge.calibration import heads_in_use
from decap.methods.decap.ambiguity import stems
from decap.methods.plus import weighing
from decap.models.protocols import Scorer
from decap.pipeline.models import Models

_SENTENCES_TRIED = 8


def mark_sentences(traces: Sequence[Trace], models: Models) -> Iterator[tuple[int, Evidence]]:
    for i, trace in enumerate(traces):
        found, question = trace.evidence, trace.asked
        if not (found and found.supported and found.sentence is None and question.context):
            continue
        choice, reason = int(np.argmax(found.support)), found.reason
        if len(spans := sentence_spans(question.context)) == 1:
            sentence = spans[0]
        elif not heads_in_use(models.profile.judge):
            sentence = _entailing(question, choice, models.judge)
        else:
            if not reason:
                [(said, named)] = weighing.reasons([question], ["told"], models.judge_as_writer)
                reason = said if named == choice else ""
            sentence = _most_like(question.context, reason or f"{question.question} {question.options[choice]}")
        yield i, found.model_copy(update={"sentence": sentence, "reason": reason})


def _most_like(context: str, reason: str) -> Span:
    """The sentence that shares most with the reason. A word counts less the more sentences have it."""
    spans, said = sentence_spans(context), set(stems(reason).values())
    shared = [set(stems(context[slice(*span)]).values()) & said for span in spans]
    counts = Counter(word for words in shared for word in words)
    return max(zip((sum(1 / counts[word] for word in words) for words in shared), spans, strict=True))[1]


def _entailing(question: Question, choice: int, judge: Scorer) -> Span:
    """The sentence that, read alone, best supports the answer. In a long text, halve the search first."""
    spans = sentence_spans(question.context)
    while len(spans) > 1:
        size = 1 if len(spans) <= _SENTENCES_TRIED else (len(spans) + 1) // 2
        pieces = [spans[at : at + size] for at in range(0, len(spans), size)]
        texts = [question.context[piece[0][0] : piece[-1][1]] for piece in pieces]
        asked = [prompts.entailment(text, question.question, question.options[choice]) for text in texts]
        spans = pieces[int(log_softmax(judge.score(asked, [prompts.VERDICTS] * len(asked)), axis=1)[:, 0].argmax())]
    return spans[0]
