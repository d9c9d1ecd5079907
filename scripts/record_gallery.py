"""Record the playground's examples: python -m scripts.record_gallery [NAME]...

Runs the prompts in assets/examples.yaml, or only the named ones, as the page would, and writes assets/examples.json.
Read what it prints: each outcome and caption has to match the new result.
"""

from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Annotated

import typer

from decap import pipeline
from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Trace
from decap.evaluation.record.sealing import seal
from decap.models.profiles import choose_profile
from decap.pipeline.models import Models
from decap.ui.playground import gallery
from decap.variants import influence, variation
from decap.variants.runner import fill


def record(name: str, candidate: gallery.Candidate, models: Models, recording: gallery.Recording) -> Trace:
    start = Trace(question=candidate.question, settings=models.resolve(candidate.settings))
    trace = pipeline.finish(start, SIDE_BY_SIDE, models)
    run = partial(pipeline.run, models=models)
    recording.variations[name] = fill(variation.generate(trace, models), SIDE_BY_SIDE, run)
    recording.ablations[name] = influence.ablation(trace, run)
    # The variants carry no demonstrations, so that none of SQuARe's text is stored.
    recording.variations[name] = tuple(
        each._replace(trace=each.trace.model_copy(update={"demos": None})) for each in recording.variations[name]
    )
    weighed = influence.explain(trace, models, run) if trace.question.options else ()
    recording.traces[name] = seal(reduce(Trace.add, weighed, trace), public=False)
    return trace


def main(
    names: Annotated[list[str] | None, typer.Argument()] = None, profile: str = "cpu", out: Path = gallery.RECORDING
) -> None:
    candidates = gallery.candidates()
    if unknown := set(names or ()) - set(candidates):
        raise typer.BadParameter(f"No such example: {', '.join(sorted(unknown))}.")
    models = Models(replace(choose_profile(profile), square_split="test_ood")).cached()
    models.load()
    recording = gallery.Recording(models=models.fingerprints(), traces={})
    if names and out.exists():
        earlier = gallery.Recording.model_validate_json(out.read_bytes())
        if earlier.models != recording.models:
            raise typer.BadParameter("The other examples were recorded with other models: record them all.")
        for part in ("traces", "variations", "ablations"):
            getattr(recording, part).update({n: kept for n, kept in getattr(earlier, part).items() if n in candidates})
    for name in names or candidates:
        trace = record(name, candidates[name], models, recording)
        out.write_text(recording.model_dump_json() + "\n", encoding="utf-8")
        print(f"{name} (outcome: {candidates[name].outcome}, right: {candidates[name].right})")
        for method, answer in trace.answers.items():
            print(f"  {method}: {answer.text(trace.question)} [{answer.check and answer.check.verdict}]")
        if found := variation.summarise(trace, recording.variations[name], SIDE_BY_SIDE):
            print(f"  {found.finding} {found.methods}")


if __name__ == "__main__":
    typer.run(main)
