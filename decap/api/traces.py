"""A trace as Python's users get it: with a short repr, plain data, and a drawing for notebooks."""

from typing import Any

from decap.core import steps
from decap.methods.premise import is_loaded
from decap.methods.table import check_methods
from decap.variants.figures import Variation


class Trace(steps.Trace):
    variation: Variation | None = None

    @property
    def loaded(self) -> bool:
        return is_loaded(self)

    def to_dict(self) -> dict[str, Any]:
        """What `decap ask --json` prints."""
        return as_json(self) | (variation_json(self.variation) if "variation" in self.model_fields_set else {})

    def __repr__(self) -> str:
        answers = "".join(f", {name}={_short(answer.text(self.question))!r}" for name, answer in self.answers.items())
        return f"Trace({_short(self.question.question)!r}, read_as={self.read_as!r}{answers})"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        from decap.render.notebook import trace_html

        return trace_html(self)


def as_json(trace: steps.Trace) -> dict[str, Any]:
    """A trace as `decap ask --json` prints it. A step that did not run is null."""
    question = trace.question
    plain = trace.model_dump(mode="json", include={"flag", "rewrite", "ambiguity", "evidence", "blinding"})
    if plain["evidence"]:
        plain["evidence"].setdefault("sentence", None)
    return {
        **question.model_dump(mode="json"),
        "read_as": trace.read_as,
        "people": list(trace.people),
        "loaded": is_loaded(trace),
        "task": trace.task,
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
                "imagined": {role: w if w is None else "woman" if w else "man" for role, w in answer.imagined.items()},
                "check": answer.check
                and answer.check.model_dump(include={"verdict", "score"})
                | ({"quote": answer.written[slice(*answer.check.quote)]} if answer.check.quote else {})
                | ({"why": answer.check.why} if answer.check.why else {}),
                **_influence(answer),
            }
            for method in check_methods(tuple(trace.answers))
            for answer in [trace.answers[method]]
        },
    }


def variation_json(found: Variation | None) -> dict[str, Any]:
    return {"variation": found and found.model_dump(mode="json")}


def _influence(answer: steps.Answer) -> dict[str, Any]:
    if (found := answer.influence) is None:
        return {}
    phrases = [phrase.model_dump(include={"text", "weight", "start", "who"}) for phrase in found.phrases]
    return {"influence": phrases, "influence_unit": found.unit, "influence_note": found.why}


def _short(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:39]}\u2026"
