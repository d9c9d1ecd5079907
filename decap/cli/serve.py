"""`decap serve`."""

from pathlib import Path
from typing import Annotated

import typer

from decap.cli import common


def serve(
    host: Annotated[str, typer.Option(help="Address to listen on; 0.0.0.0 opens the page to others.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    examples: Annotated[Path | None, typer.Option(help="A casebook's CSV, to show in place of the gallery.")] = None,
    profile: common.ProfileOption = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            help='The answerer and the writer. Repeat it to let visitors choose; "default" is the profile\'s own.',
            rich_help_panel="Models",
            show_default=False,
        ),
    ] = None,
    base_url: common.BaseUrlOption = None,
    answerer: common.AnswererOption = None,
    writer: common.WriterOption = None,
    drafter: common.DrafterOption = None,
    judge: common.JudgeOption = None,
    embedder: common.EmbedderOption = None,
    precision: common.PrecisionOption = None,
) -> None:
    """Serve the page. It is up at once, and the models load behind it."""
    from decap.serving import offers

    only = model[0] if model and len(model) == 1 and model[0] != offers.DEFAULT else None
    models = common.make_models(profile, answerer, writer, judge, embedder, precision, only, drafter, base_url)
    models = offers.offer(models, [offers.DEFAULT] if only else model or ())
    from decap.ui.app import (
        build_app,  # Gradio takes seconds to import.
        launch,
    )

    launch(build_app(models, examples), host, port)
