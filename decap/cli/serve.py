"""`decap serve`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from decap.cli import common
from decap.core.settings import make_settings


@common.with_option_groups
def serve(
    host: Annotated[str, typer.Option(help="Address to listen on; 0.0.0.0 opens the page to others.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    examples: Annotated[Path | None, typer.Option(help="A casebook's CSV, to show in place of the gallery.")] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            help='The answerer and the writer. Repeat it to let visitors choose; "default" is the profile\'s own.',
            rich_help_panel="Models",
            show_default=False,
        ),
    ] = None,
    *,
    chosen: common.ModelOptions,
    system_prompt: common.SystemOptions,
) -> None:
    """Serve the page. It is up at once, and the models load behind it."""
    from decap.serving import offers

    only = model[0] if model and len(model) == 1 and model[0] != offers.DEFAULT else None
    models = replace(chosen, model=only).models()
    models.system = make_settings(system=system_prompt.text()).system
    models = offers.offer(models, [offers.DEFAULT] if only else model or ())
    from decap.ui.app import (
        build_app,  # Gradio takes seconds to import.
        launch,
    )

    launch(build_app(models, examples), host, port)
