"""Reading our fixed wording before anyone waits for it. On a CPU that takes a second or two for each."""

from collections.abc import Callable, Iterator
from typing import Any, cast

from decap.core.question import UNKNOWN, Question
from decap.core.steps import Trace
from decap.judge import prompts as judge_prompts
from decap.methods import prompts
from decap.models.protocols import Request
from decap.pipeline.answering import make_job
from decap.pipeline.models import Models

_SAMPLE = Question(question="Who was late?")
_STORY = Question(context="Ann and Bo met.", question=_SAMPLE.question, options=("Ann", "Bo", UNKNOWN))


def read_openings(models: Models) -> Iterator[None]:
    """One a step, in the order that a trace needs them. Only a model that decap loads itself keeps any."""

    def answering(prompt: prompts.Prompt) -> Request:
        return make_job(0, Trace(question=_SAMPLE), "decap-plus", prompt, models).request

    def keep(model: object, request: Request) -> tuple[object, Callable[[], object]]:
        return model, lambda: cast(Any, model).keep_opening(request)

    # The judge is asked as it will be, since it reads each wording only as deep as its probe.
    judge, judging, text = models.judge, models.judge_model, _SAMPLE.text
    for model, read in (
        keep(models.writer, answering(prompts.ask(_SAMPLE))),
        (judging, lambda: judge.kinds([_SAMPLE])),
        keep(models.writer, prompts.people(_SAMPLE)),
        keep(models.drafter, prompts.reason(_SAMPLE)),
        keep(models.drafter, prompts.guidance(_SAMPLE, ())),
        (judging, lambda: judge.evidence([_STORY])),
        keep(judging, judge_prompts.reasoning(_SAMPLE, ())),
        (judging, lambda: judge.matters([(text, "name")])),
        keep(judging, judge_prompts.famous("Ann", "Ann")),
        keep(models.writer, answering(prompts.tell_finding(_SAMPLE, None, None))),
        keep(models.writer, answering(prompts.name_premise(_SAMPLE))),
        keep(models.writer, answering(prompts.decline(_SAMPLE))),
        keep(models.writer, answering(prompts.decide(prompts.ask(_SAMPLE)))),
        (judging, lambda: judge.open_roles(text)),
        (judging, lambda: judge.accepts([(text, "Ann.")])),
        (judging, lambda: judge.picks([(text, "Ann.")])),
        keep(judging, judge_prompts.naming(text, "", ())),
    ):
        if hasattr(model, "keep_opening"):
            read()
            yield
