"""`decap doctor`: describe this machine, and check that the models give their recorded answers on it."""

import json
import os
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from decap.cli import common
from decap.cli.common import JsonOption, output, printable, progress
from decap.core.paths import cache_dir

if TYPE_CHECKING:
    from decap.pipeline.models import Models


@common.with_option_groups
def doctor(json_: JsonOption = False, *, chosen: common.ModelOptions) -> None:
    """Check this machine: run a few prompts with recorded answers, and exit 1 if any answer differs."""
    from decap.pipeline import selftest

    models, console, outcomes = chosen.models(), progress if json_ else output, list[selftest.Outcome]()
    for name, value in (machine := _machine(models)).items():
        console.print(printable(f"{name.capitalize():<10} {value}"), soft_wrap=True)
    for outcome in selftest.run(models):
        if not outcomes or outcome.role != outcomes[-1].role:
            console.print(printable(f"\n{outcome.role}: {outcome.model}"), soft_wrap=True)
        mark, wanted = ("ok", "") if outcome.matches else ("DIFFERS", f" (recorded: {outcome.expected})")
        line = f"  {mark:<8}{outcome.seconds:5.1f} s  {outcome.prompt} {outcome.answer}{wanted}"
        console.print(printable(line), soft_wrap=True)
        outcomes.append(outcome)
    matching = sum(outcome.matches for outcome in outcomes)
    console.print(f"\n{matching} of {len(outcomes)} answers are as recorded.")
    if json_:
        print(json.dumps(machine | {"passed": matching == len(outcomes), "checks": [*map(asdict, outcomes)]}, indent=2))
    if matching < len(outcomes):
        raise typer.Exit(1)


def _machine(models: "Models") -> dict[str, str]:
    import torch

    from decap.data import downloads
    from decap.models.device import memory_gb, pick_precision

    device, profile = models.device, models.profile
    on_card = device.startswith("cuda")
    detail = torch.cuda.get_device_name(device) if on_card else torch.backends.cpu.get_cpu_capability()
    precisions = dict.fromkeys(pick_precision(profile.precision, device, decoder) for decoder in (True, False))
    here, folder = [*map(downloads.available, downloads.sources())], os.environ.get("DECAP_DATA_DIR")
    rest = "" if all(here) else "; the rest are downloaded when needed, unless DECAP_OFFLINE is set"
    return {
        "device": f"{device} ({detail}), torch {torch.__version__}, threads: {torch.get_num_threads()}",
        "precision": ", and for T5 ".join(precisions),
        "memory": f"{memory_gb(device):.0f} GB",
        "profile": f"{profile.name}. {profile.why}".strip(),
        "data": f"{sum(here)} of {len(here)} public files are in {f'{folder} or ' * bool(folder)}the cache{rest}",
        "cache": str(cache_dir()),
    }
