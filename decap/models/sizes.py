"""How much memory a model's weights will take, told before they are downloaded."""

import math
from contextlib import suppress
from pathlib import Path

from decap.models.device import Precision, bytes_a_weight
from decap.models.hub import REVISIONS

# Billions of weights in the profiles' language models, so that choosing a profile needs no network.
_BILLIONS = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": 0.135,
    "HuggingFaceTB/SmolLM2-360M-Instruct": 0.36,
    "google/flan-t5-large": 0.78,
    "google/flan-t5-small": 0.08,
    "ibm-granite/granite-3.3-2b-instruct": 2.53,
    "ibm-granite/granite-3.3-8b-instruct": 8.17,
}


def weights_gb(name: str, device: str, precision: Precision = "auto") -> float | None:
    """None if the size cannot be found out. A model is taken to be decoder-only unless its name says T5."""
    billions = _BILLIONS.get(name) or _count(name) / 1e9
    return billions * bytes_a_weight(device, precision, decoder_only="t5" not in name.lower()) or None


def _count(name: str) -> int:
    """From the headers of a folder's files, or from the Hub's description of the model."""
    from huggingface_hub import model_info
    from safetensors import safe_open

    with suppress(Exception):  # Loading the model will say what is wrong with it.
        if Path(name).is_dir():
            files = [safe_open(file, "numpy") for file in Path(name).glob("*.safetensors")]
            return sum(math.prod(file.get_slice(key).get_shape()) for file in files for key in file.keys())  # noqa: SIM118
        if described := model_info(name, revision=REVISIONS.get(name), timeout=10).safetensors:
            return described.total
    return 0
