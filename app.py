"""What a Hugging Face Space runs: on ZeroGPU, on a dedicated GPU or on a CPU."""

import os

if os.environ.get("SPACES_ZERO_GPU"):
    import spaces  # noqa: F401  It has to come before anything that touches CUDA.

from decap.core.errors import DecapError
from decap.models.device import on_zero_gpu, pick_device
from decap.models.profiles import choose_profile
from decap.pipeline.models import Models
from decap.serving import offers, zero_gpu
from decap.ui.app import build_app, launch


def main() -> None:
    if os.environ.get("DECAP_PROFILE") == "gpu" and pick_device() == "cpu":
        del os.environ["DECAP_PROFILE"]  # A duplicated Space copies the variables, but starts without a GPU.
    models = offers.offer(Models(choose_profile()))
    if on_zero_gpu():  # It takes over the models that exist at launch. Elsewhere they load behind the page.
        for offered in offers.OFFERED.values():
            zero_gpu.warm_up(offered)
    launch(build_app(models))  # A Space gives its host and port in Gradio's own variables.


if __name__ == "__main__":
    try:
        main()
    except DecapError as error:
        raise SystemExit(f"decap: {error}") from None
