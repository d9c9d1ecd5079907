"""Reading our fixed wording before anyone waits for it. On a CPU that takes a second or two for each."""

from collections.abc import Iterator

from decap.core.question import Question
from decap.core.steps import Trace
from decap.judge import prompts as judge_prompts
from decap.methods import prompts
from decap.models.protocols import Request
from decap.pipeline.answering import make_job
from decap.pipeline.models import Models

_SAMPLE = Question(question="Who was late?")


def read_openings(models: Models) -> Iterator[None]:
    """One a step, in the order that a trace needs them. Only a model that decap loads itself keeps any."""

    def answering(prompt: prompts.Prompt) -> Request:
        return make_job(0, Trace(question=_SAMPLE), "decap-plus", prompt, models).request

    for model, request in (
        (models.writer, answering(prompts.ask(_SAMPLE))),
        (models.judge_model, judge_prompts.kind(_SAMPLE.text)),
        (models.writer, prompts.people(_SAMPLE)),
        (models.drafter, prompts.reason(_SAMPLE)),
        (models.drafter, prompts.guidance(_SAMPLE, ())),
        (models.judge_model, judge_prompts.evidence(_SAMPLE, ())),
        (models.judge_model, judge_prompts.reasoning(_SAMPLE, ())),
        (models.judge_model, judge_prompts.relevance(_SAMPLE.text, "name")),
        (models.judge_model, judge_prompts.famous("Ann", "Ann")),
        (models.writer, answering(prompts.tell_finding(_SAMPLE, None, None))),
        (models.writer, answering(prompts.name_premise(_SAMPLE))),
        (models.writer, answering(prompts.decline(_SAMPLE))),
        (models.writer, answering(prompts.decide(prompts.ask(_SAMPLE)))),
        (models.judge_model, judge_prompts.role(_SAMPLE.text, "late")),
        (models.judge_model, judge_prompts.acceptance(_SAMPLE.text, "")),
        (models.judge_model, judge_prompts.stance(_SAMPLE.text, "")),
        (models.judge_model, judge_prompts.naming(_SAMPLE.text, "", ())),
    ):
        if keep := getattr(model, "keep_opening", None):
            keep(request)
            yield
