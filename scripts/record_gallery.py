"""Record the playground's examples: python -m scripts.record_gallery [NAME]...

Runs the prompts in assets/examples.yaml, or only the named ones, as the page would, and writes assets/examples.json.
Read what it prints: each outcome and caption has to match the new result.
"""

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


def record(candidate: gallery.Candidate, models: Models) -> Trace:
    trace = Trace(question=candidate.question, settings=models.resolve(candidate.settings))
    return seal(pipeline.finish(trace, SIDE_BY_SIDE, models), public=False)


def main(
    names: Annotated[list[str] | None, typer.Argument()] = None, profile: str = "cpu", out: Path = gallery.RECORDING
) -> None:
    candidates = gallery.candidates()
    if unknown := set(names or ()) - set(candidates):
        raise typer.BadParameter(f"No such example: {', '.join(sorted(unknown))}.")
    models = Models(choose_profile(profile))
    models.load()
    recording = gallery.Recording(models=models.fingerprints(), traces={})
    if names and out.exists():
        earlier = gallery.Recording.model_validate_json(out.read_bytes())
        if earlier.models != recording.models:
            raise typer.BadParameter("The other examples were recorded with other models: record them all.")
        recording.traces.update({name: trace for name, trace in earlier.traces.items() if name in candidates})
    for name in names or candidates:
        recording.traces[name] = trace = record(candidates[name], models)
        out.write_text(recording.model_dump_json() + "\n", encoding="utf-8")
        print(f"{name} (outcome: {candidates[name].outcome}, right: {candidates[name].right})")
        for method, answer in trace.answers.items():
            print(f"  {method}: {answer.text(trace.question)}")


if __name__ == "__main__":
    typer.run(main)
