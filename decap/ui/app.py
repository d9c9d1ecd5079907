"""The app: a masthead and one tab a module. Building it is apart from launching it."""

import errno
from pathlib import Path

import gradio as gr

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.paths import ASSETS
from decap.pipeline.models import Models
from decap.render.templating import render
from decap.serving import endpoints, setup
from decap.ui import about, status, theme
from decap.ui.detector import tab as detector_tab
from decap.ui.evaluation import tab as eval_tab
from decap.ui.playground import gallery
from decap.ui.playground.tab import Playground

QUEUE_SIZE = 64


def build_app(models: Models, examples: Path | None = None) -> gr.Blocks:
    """The page on `models`'s models, none of which is loaded here. `examples` is a casebook to be its gallery."""
    shown = gallery.from_casebook(examples) if examples else gallery.load()
    setup(models)
    with gr.Blocks(title="decap", analytics_enabled=False, fill_width=True, delete_cache=(600, 1800)) as app:
        with gr.Row(elem_id="top"):
            gr.HTML(render("masthead.html"), apply_default_css=False, js_on_load=theme.script("page.js"))
            status.build(app)
        with gr.Tabs(elem_id="tabs", overflow_behavior="wrap") as tabs:
            with gr.Tab("Playground", id="playground"):
                playground = Playground(app, tabs, shown)
            with gr.Tab("Detector", id="detector-tab") as tab:
                detector_tab.build(tab)
            with gr.Tab("Evaluation", id="evaluation-tab") as tab:
                eval_tab.build(tab, playground.open_from)
            with gr.Tab("How it works", id="about"):
                about.build(models.profile)
        endpoints.build()
    return app.queue(max_size=QUEUE_SIZE, api_open=False)


def launch(app: gr.Blocks, host: str | None = None, port: int | None = None, *, block: bool = True) -> str:
    """Serve the page, then load the models behind it, and return its address.

    Without a host or port, Gradio's own settings hold: 127.0.0.1 and the first free port from 7860, or a Space's.
    """
    try:
        _, url, _ = app.launch(
            server_name=host,
            server_port=port,
            theme=theme.gradio_theme(),
            css=theme.stylesheet(),
            favicon_path=ASSETS / "icon.svg",
            footer_links=["api"],
            max_file_size=limits.MAX_UPLOAD_BYTES,
            state_session_capacity=200,
            ssr_mode=False,
            run_history=False,
            enable_monitoring=False,
            quiet=True,
            prevent_thread_lock=True,
        )
    except OSError as error:
        # Gradio's own error for a port has no number. On ZeroGPU, launching also writes the weights to disk.
        if error.errno not in (None, errno.EADDRINUSE, errno.EADDRNOTAVAIL):
            raise DecapError(
                f"Cannot start: {error.strerror}{f' ({error.filename})' * bool(error.filename)}."
            ) from None
        place = f"{host or '127.0.0.1'}:{port or 7860}"
        raise DecapError(f"Cannot listen on {place}: the port is in use, or the host is not this machine.") from None
    print(f"decap is at {url}", flush=True)
    status.load_in_background()
    if block:
        app.block_thread()
    return url
