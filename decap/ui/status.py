"""Loading the models behind the page, and the line that names them and says whether they are ready."""

import threading

import gradio as gr

from decap.core.errors import DecapError
from decap.render.templating import render
from decap.serving import executor

_problem = ""


def load_in_background() -> None:
    if not executor().models().loaded:
        threading.Thread(target=_load, name="load-models", daemon=True).start()


def loading() -> bool:
    return not executor().models().loaded and not _problem


def build(app: gr.Blocks) -> None:
    line = gr.HTML(_line(), apply_default_css=False, js_on_load=None, elem_id="status")
    timer = gr.Timer(2, active=False)
    gr.on(
        [app.load, timer.tick],
        lambda: (_line(), gr.Timer(active=loading())),
        outputs=[line, timer],
        queue=False,
        show_progress="hidden",
        api_visibility="private",
    )


def _load() -> None:
    global _problem
    try:
        executor().load()
    except DecapError as error:
        _problem = str(error)
        print(f"The models did not load. {error}", flush=True)
    except Exception as error:
        _problem = f"{type(error).__name__}: the server's output has the details."
        print("The models did not load.", flush=True)
        raise
    else:
        print("The models are ready.", flush=True)


def _line() -> str:
    models = executor().models()
    if models.loaded:
        state, words = "ready", f"Models ready on {models.device.upper()}"
    elif _problem:
        state, words = "failed", f"The models did not load. {_problem}"
    else:
        state, words = "loading", "Models are loading. The examples work meanwhile."
    answerer, writer = (
        name.rstrip("/").rpartition("/")[2] for name in (models.profile.answerer, models.profile.writer)
    )
    return render("status.html", state=state, words=words, answerer=answerer, writer=writer)
