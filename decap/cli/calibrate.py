"""`decap calibrate`: fit the evidence check to a judge."""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from decap.cli import common
from decap.core.errors import DecapError

_BATCH = 24


def calibrate(
    out: Annotated[Path, typer.Option(help="Where to write the fit. Name it in DECAP_CALIBRATION to use it.")],
    profile: common.ProfileOption = None,
    judge: common.JudgeOption = None,
    precision: common.PrecisionOption = None,
) -> None:
    """Fit DeCAP+'s evidence check to a judge, on dev items."""
    from decap.evaluation.fit import calibration
    from decap.judge.signals import read

    items = calibration.dev_items()
    models = common.make_models(profile, judge=judge, precision=precision).cached()
    readings = []
    for at in track(range(0, len(items), _BATCH), "Reading dev items", console=common.progress):
        readings += read([item.question for item in items[at : at + _BATCH]], models.judge)
    fit = calibration.fit(items, readings, models.profile.judge)
    try:
        out.write_text(fit.calibration.model_dump_json(indent=2) + "\n")
    except OSError as error:
        raise DecapError(f"Cannot write {out}: {error.strerror}. The judge's readings are cached.") from None
    figures = f"AUC {fit.auc:.3f}, Brier score {fit.brier:.3f}, accuracy {fit.accuracy:.3f}"
    print(f"{len(items)} dev items, cross-validated: {figures}")
