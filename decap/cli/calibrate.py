"""`decap calibrate`: fit probes to a judge."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from decap.cli import common
from decap.cli.files import OverwriteOption
from decap.core.writing import claim, write_whole


def calibrate(
    out: Annotated[
        Path | None,
        typer.Option(help="A file to name in DECAP_CALIBRATION. By default the cache, where decap finds it by itself."),
    ] = None,
    overwrite: OverwriteOption = False,
    only: Annotated[
        list[str] | None,
        typer.Option(help="Fit only these again: kind, role, relevance, acceptance, stance or evidence."),
    ] = None,
    examples: Annotated[
        int | None, typer.Option(min=200, help="Read at most this many examples a probe: quicker, and less accurate.")
    ] = None,
    profile: common.ProfileOption = None,
    judge: common.JudgeOption = None,
    precision: common.PrecisionOption = None,
) -> None:
    """Fit probes to a local judge, on dev data, and print their cross-validated accuracy."""
    from decap.evaluation.fit.probes import fit_probes, report
    from decap.judge import fits

    models = common.make_models(profile, judge=judge, precision=precision).cached()
    with claim(out, f"probes for {models.profile.judge}", overwrite):
        probes, fitted = fit_probes(models, partial(track, console=common.progress), only or (), examples)
        out = out or fits.kept_at(probes.weights)
        out.parent.mkdir(parents=True, exist_ok=True)
        write_whole(out, probes.to_bytes())
    print(json.dumps(report(fitted), indent=1))
    common.progress.print(f"The probes are in {out}.", soft_wrap=True)
