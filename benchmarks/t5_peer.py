"""Our engine for FLAN-T5 beside CTranslate2's int8, scoring the first token of a reply to the same prompts."""

import time
from collections.abc import Sequence
from typing import Any

import ctranslate2
import torch

from decap.core.paths import cache_dir
from decap.models.hub import locate
from decap.models.protocols import Request

_BATCH = 8


def compare(model: Any, prompts: Sequence[str], letters: str) -> dict[str, float]:
    """Prompts a second, and the share of CTranslate2's answers that are ours too."""
    folder, revision = locate(model.name)
    if not (path := cache_dir() / "bench" / f"{revision}.ct2").exists():
        draft = path.with_suffix(".part")
        ctranslate2.converters.TransformersConverter(str(folder)).convert(str(draft), quantization="int8", force=True)
        draft.replace(path)
    peer = ctranslate2.Translator(str(path), compute_type="int8", intra_threads=torch.get_num_threads())
    tokens = [model.tokenizer.convert_ids_to_tokens(model.encode(Request(prompt))) for prompt in prompts]
    peer.translate_batch(tokens[:1], beam_size=1, max_decoding_length=1)

    started = time.perf_counter()
    theirs = peer.translate_batch(tokens, max_batch_size=_BATCH, beam_size=1, max_decoding_length=1)
    between = time.perf_counter()
    ours = [letters[row.index(max(row))] for row in model.score(prompts, [letters] * len(prompts))]
    ended = time.perf_counter()
    said = [model.tokenizer.convert_tokens_to_string(result.hypotheses[0]).strip() for result in theirs]
    return {
        "ours": len(prompts) / (ended - between),
        "ctranslate2": len(prompts) / (between - started),
        "same_answer": sum(a == b for a, b in zip(ours, said, strict=True)) / len(prompts),
    }
