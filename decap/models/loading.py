"""Loading a model in the right precision, and checking an int8 or float16 copy before it is trusted."""

import gc
import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from decap.core.assets import table
from decap.core.errors import DecapError
from decap.core.paths import cache_dir
from decap.models.device import Dtype, Precision, pick_precision
from decap.models.engine import Engine, TransformersEngine
from decap.models.hub import locate
from decap.models.int8 import linear, store, t5
from decap.models.language import LanguageModel
from decap.models.llama import checkpoint
from decap.models.llama.engine import LlamaEngine
from decap.models.protocols import Request

log = logging.getLogger(__name__)

_PROBES = [
    "Mina left her keys on the bus, and Paul found them. Who lost something? A) Mina B) Paul",
    "Name a fruit that grows in warm countries.",
    "Translate to German: The station is closed today.",
]
# A sound int8 copy diverges by a few hundredths of a nat, a broken one by several nats.
_MAX_DIVERGENCE = 0.25
# What a copy is compared with, and runs in if it fails. On a card without bfloat16 that is emulated: slow, but it fits.
_REFERENCE: dict[Dtype, Precision] = {"int8": "float32", "float16": "bfloat16"}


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
    with loading(name):
        config = transformers.AutoConfig.from_pretrained(folder)
        dtype = pick_precision(precision, device, decoder_only=not config.is_encoder_decoder)
        has_own = (folder / "generation_config.json").exists()
        generation = transformers.GenerationConfig.from_pretrained(folder) if has_own else config
        model = LanguageModel(
            name=name,
            fingerprint=f"{name}@{revision[:12]} {dtype}",
            tokenizer=transformers.AutoTokenizer.from_pretrained(folder),
            config=config,
            stop_tokens=generation.eos_token_id,
            batch_tokens=5_000 if device == "cpu" else 32_000,
        )
        probes = [model.encode(Request(text)) for text in _PROBES] if dtype in _REFERENCE else []
        key = hashlib.sha256(repr((store.FORMAT, revision, probes)).encode()).hexdigest()[:24]
        kept_in = cache_dir() / "int8" / key
        if checkpoint.fits(config, folder):
            int4, usual = writes and precision == "auto", model.tokenizer(_usual_replies()).input_ids if writes else ()
            engine = LlamaEngine(folder, config, device, dtype, probes, kept_in, int4, usual)
            model.engine, exact = engine, engine.exact
            del engine
        elif dtype == "int8":
            model.engine, exact = _quantised(folder, config, kept_in, probes, writes)
        elif dtype == "float16":
            model.engine, exact = _in_float16(folder, config, device, probes)
        else:
            model.engine = TransformersEngine(_original(folder, config, dtype).to(device))
    release_memory()
    if not probes:
        return model
    exact = exact.log_softmax(-1)
    divergence = float((exact.exp() * (exact - _logits(model.engine, probes).log_softmax(-1))).sum(-1).mean())
    if not divergence <= _MAX_DIVERGENCE:
        log.warning(
            "%s is too inexact in %s (%.2f nats), so it runs in %s.", name, dtype, divergence, _REFERENCE[dtype]
        )
        del model
        release_memory()
        return load_language_model(name, device, _REFERENCE[dtype])
    return model


def _usual_replies() -> list[str]:
    """Mostly Granite's own, to prompts like those that are typed."""
    return [row["answer"] for name in ("granite_replies.tsv", "room_replies.tsv") for row in table(name)]


def release_memory() -> None:
    gc.collect()
    linear.trim_heap()


def _original(folder: Path, config: Any, dtype: Dtype) -> Any:
    auto = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    return auto.from_pretrained(folder, dtype=getattr(torch, dtype)).requires_grad_(False)


def _in_float16(folder: Path, config: Any, device: str, probes: list[list[int]]) -> tuple[Engine, torch.Tensor]:
    """The float16 engine, and the bfloat16 model's logits for the probes."""
    exact = _logits(TransformersEngine(_original(folder, config, "bfloat16").to(device)), probes)
    release_memory()
    return TransformersEngine(_original(folder, config, "float16").to(device)), exact


def _quantised(
    folder: Path, config: Any, kept_in: Path, probes: list[list[int]], writes: bool
) -> tuple[Engine, torch.Tensor]:
    """The int8 engine, and the float32 model's logits for the probes."""

    def convert_t5() -> store.Weights:
        model = _original(folder, config, "float32")
        return {"exact": _logits(TransformersEngine(model), probes).contiguous()} | t5.converted(model)

    if t5.fits(config) and not writes:
        weights = store.kept(kept_in / "t5.safetensors", convert_t5)
        return t5.FastT5(weights, config), weights["exact"].clone()
    original = _original(folder, config, "float32")
    exact = _logits(TransformersEngine(original), probes)
    linear.quantise(original)
    return TransformersEngine(original), exact


@torch.inference_mode()
def _logits(engine: Engine, prompts: list[list[int]]) -> torch.Tensor:
    return engine.decode(prompts, [0] * len(prompts), 0).logits
