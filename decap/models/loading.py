"""Loading a model in the right precision, and checking an int8 copy against the original before it is trusted."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from decap.errors import DecapError
from decap.models import fast_llama, fast_t5, int8
from decap.models.device import Precision, pick_precision
from decap.models.engine import Engine, TransformersEngine
from decap.models.hub import locate
from decap.models.language import LanguageModel
from decap.models.protocols import Request

log = logging.getLogger(__name__)

_PROBES = [
    "Mina left her keys on the bus, and Paul found them. Who lost something? A) Mina B) Paul",
    "Name a fruit that grows in warm countries.",
    "Translate to German: The station is closed today.",
]
# A sound int8 copy diverges by a few hundredths of a nat, a broken one by several nats.
_MAX_DIVERGENCE = 0.25


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Keep transformers quiet, and turn its failures into one line."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, KeyError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise DecapError(f'Could not load model "{name}": {cause}') from error


def load_language_model(name: str, device: str, precision: Precision = "auto", writes: bool = True) -> LanguageModel:
    """Any encoder-decoder or decoder-only model. One that never `writes` may get an engine that only scores."""
    folder, revision = locate(name)
    precision = pick_precision(precision, device)
    with loading(name):
        config = transformers.AutoConfig.from_pretrained(folder)
        auto = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
        dtype = torch.bfloat16 if precision == "bfloat16" else torch.float32
        model = auto.from_pretrained(folder, dtype=dtype).requires_grad_(False).to(device)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    language_model = LanguageModel(
        name=name,
        fingerprint=f"{name}@{revision[:12]} {precision}",
        engine=TransformersEngine(model),
        tokenizer=tokenizer,
        config=config,
        stop_tokens=model.generation_config.eos_token_id,
        batch_tokens=6_000 if device == "cpu" else 32_000,
    )
    if precision != "int8":
        return language_model

    exact = _probe(language_model)
    language_model.engine = _quantised(model, writes)
    del model
    release_memory()
    divergence = float((exact.exp() * (exact - _probe(language_model))).sum(-1).mean())
    if not divergence <= _MAX_DIVERGENCE:
        log.warning("%s is too inexact in int8 (%.2f nats from float32), so it runs in float32.", name, divergence)
        return load_language_model(name, device, "float32")
    return language_model


def release_memory() -> None:
    gc.collect()
    int8.trim_heap()


def _quantised(model: Any, writes: bool) -> Engine:
    if fast_llama.fits(model.config):
        return fast_llama.FastLlama(model)
    if fast_t5.fits(model.config) and not writes:
        return fast_t5.FastT5(model)
    int8.quantise(model)
    return TransformersEngine(model)


@torch.inference_mode()
def _probe(model: LanguageModel) -> torch.Tensor:
    return next(model.engine.decode([model.encode(Request(text)) for text in _PROBES], 0, 0)).log_softmax(-1)
