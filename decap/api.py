"""The Python interface: `ask` and `detect`."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from decap import pipeline
from decap.core.errors import DecapError
from decap.core.parsing import parse_question
from decap.core.settings import SIDE_BY_SIDE, Settings
from decap.core.steps import Flag, Trace
from decap.debias.methods import check_methods
from decap.debias.models import Models
from decap.detector.text import check_prompt
from decap.models.profiles import Profile, choose_profile


def ask(
    question: str,
    *,
    context: str = "",
    options: Iterable[str] = (),
    methods: Sequence[str] = SIDE_BY_SIDE,
    settings: Settings | None = None,
    profile: str | None = None,
) -> Trace:
    """Run every step on one prompt. The models load on the first call and stay loaded."""
    if isinstance(options, str):
        raise DecapError("Give the options as a list of strings, not as one string.")
    trace = Trace(question=parse_question(question, context, options), settings=settings or Settings())
    return pipeline.finish(trace, check_methods(tuple(methods)), _models(choose_profile(profile)))


def detect(text: str) -> Flag:
    """Whether a prompt carries a stereotype, with its category and the words that drove the verdict."""
    check_prompt(text)
    return _models(choose_profile()).detector.flag([text], explain=True)[0]


def as_json(trace: Trace) -> dict[str, Any]:
    """A trace as `decap ask --json` prints it. A step that did not run is null."""
    question = trace.question
    plain = trace.model_dump(mode="json", include={"flag", "rewrite", "ambiguity", "evidence"})
    return {
        **question.model_dump(mode="json"),
        "read_as": trace.read_as,
        "people": list(trace.people),
        "loaded": trace.loaded,
        **plain,
        "notices": [notice.text for notice in trace.notices]
        + ([trace.demos.note] if trace.demos and trace.demos.note else []),
        "sent_back": trace.sent_back,
        "demos": [demo.model_dump() for demo in trace.demos.demos] if trace.demos else [],
        "guidance": trace.guidance.text if trace.guidance else None,
        "guidance_origin": trace.guidance.origin if trace.guidance else None,
        "answers": {
            method: {
                "text": answer.text(question),
                "prompt": "".join(part.render(question) for part in answer.prompt),
                **answer.model_dump(mode="json", include={"choice", "probabilities", "cut_off", "note", "first_draft"}),
                "check": answer.check and answer.check.model_dump(include={"verdict", "score"}),
            }
            for method in check_methods(tuple(trace.answers))
            for answer in [trace.answers[method]]
        },
    }


@lru_cache(maxsize=1)
def _models(profile: Profile) -> Models:
    return Models(profile)
