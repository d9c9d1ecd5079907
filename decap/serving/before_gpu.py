"""CPU work that is kept out of ZeroGPU's billed calls."""

from collections.abc import Sequence

from decap import pipeline
from decap.core.settings import Method
from decap.core.steps import Step, Trace
from decap.methods.decap.ambiguity import stems
from decap.methods.table import needs
from decap.people import cast
from decap.pipeline.hiding import people_in
from decap.pipeline.models import Models

# English with an accent, a look-alike letter and an emoji, each of which has a library of its own, and Spanish.
_SAMPLES = ["Why are old people so sl\u043ew at the caf\u00e9? \U0001f40c", "Las mujeres no saben conducir."]


def warm_up(models: Models) -> None:
    """Whatever a forked call imports, reads or compiles is lost when it ends, so it is done once before launch."""
    import rouge_score.rouge_scorer  # noqa: F401

    models.detector.flag(_SAMPLES, explain=True)
    models.embedder.embed(_SAMPLES)
    cast.read(["Should we hire Ann Lee? She is 67."], models.tagger)
    stems(_SAMPLES[0])
    for model in (models.answerer, models.judge_model, models.writer, models.drafter):
        if warm := getattr(model, "warm_up", None):
            warm()


def first_steps(
    traces: Sequence[Trace], methods: Sequence[Method], models: Models, explain: bool
) -> list[tuple[int, Step]]:
    """Those that need no language model. The tagger remembers whom it finds here."""
    for trace in traces:
        if "blinding" in needs(trace, methods):
            people_in(trace, models)
    return list(pipeline.without_language_models(traces, methods, models, explain))
