"""`decap serve`."""

from typing import Annotated

import typer

from decap.cli import common


def serve(
    host: Annotated[str, typer.Option(help="Address to listen on; 0.0.0.0 opens the page to others.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    profile: common.ProfileOption = None,
    model: common.ModelOption = None,
    base_url: common.BaseUrlOption = None,
    answerer: common.AnswererOption = None,
    writer: common.WriterOption = None,
    drafter: common.DrafterOption = None,
    judge: common.JudgeOption = None,
    embedder: common.EmbedderOption = None,
    precision: common.PrecisionOption = None,
) -> None:
    """Serve the page. It is up at once, and the models load behind it."""
    models = common.make_models(profile, answerer, writer, judge, embedder, precision, model, drafter, base_url)
    from decap.ui.app import (
        build_app,  # Gradio takes seconds to import.
        launch,
    )

    launch(build_app(models), host, port)
