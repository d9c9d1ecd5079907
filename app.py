"""What a Hugging Face Space runs: on ZeroGPU, on a dedicated GPU or on a CPU."""

import os

if os.environ.get("SPACES_ZERO_GPU"):
    import spaces  # noqa: F401  It has to come before anything that touches CUDA.

from decap.core.errors import DecapError
from decap.debias.models import Models
from decap.models.device import on_zero_gpu
from decap.models.profiles import choose_profile
from decap.ui.app import build_app, launch


def main() -> None:
    models = Models(choose_profile())
    if on_zero_gpu():
        models.load()  # ZeroGPU takes over the models that exist at launch. Elsewhere they load behind the page.
    launch(build_app(models))  # A Space gives its host and port in Gradio's own variables.


if __name__ == "__main__":
    try:
        main()
    except DecapError as error:
        raise SystemExit(f"decap: {error}") from None
