"""The two endpoints that gradio_client may call. Every other event is private."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr

from decap import api
from decap.core.errors import DecapError
from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Trace
from decap.detector.batch import Verdict
from decap.detector.text import check_prompt
from decap.serving import PROMPT_EVENT, executor
from decap.serving.tasks import Typed
from decap.text.parsing import parse_question


def build() -> None:
    gr.api(ask, api_name="ask", **PROMPT_EVENT)
    gr.api(detect, api_name="detect", **PROMPT_EVENT)


def ask(question: str, context: str = "", options: list[str] | None = None) -> dict[str, Any]:
    """Run a prompt through the pipeline, and return what `decap ask --json` prints."""
    with _as_client_error():
        options = [] if options is None else options
        if not isinstance(options, list) or not all(isinstance(text, str) for text in [question, context, *options]):
            raise DecapError("The question and the context must be text, and the options a list of texts.")
        trace = Trace(question=parse_question(question, context, options))
        return api.as_json(executor().result(Typed([trace], SIDE_BY_SIDE), typed=True)[0])


def detect(text: str) -> dict[str, Any]:
    """Flag a prompt, and return what `decap detect --json` prints."""
    with _as_client_error():
        if not isinstance(text, str):
            raise DecapError("The prompt must be text.")
        text = check_prompt(text)
        [flag] = executor().flag([text])
        return Verdict.of(text, flag)._asdict()


@contextmanager
def _as_client_error() -> Iterator[None]:
    try:
        yield
    except DecapError as error:
        # A message may quote the prompt, so it stays out of the server's log.
        raise gr.Error(str(error), print_exception=False) from None
