"""onnxruntime-genai's int4 as a second peer for the writer. Converting a 2B model takes about 18 GB of memory."""

import json
import os
import subprocess
import sys
import time
from typing import Any

import numpy as np
import torch

from benchmarks.peer import SLOT_TOKENS, Call, Opening
from decap.core.paths import cache_dir
from decap.models.engine import common_start
from decap.models.hub import locate


class OnnxRuntime:
    """It can batch prompts or reuse their openings, but not both at once, so each call counts at the quicker way."""

    def __init__(self, name: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime_genai

        self.library: Any = onnxruntime_genai
        self.library.disable_telemetry_events()
        folder, revision = locate(name)
        if not (path := cache_dir() / "bench" / f"{revision}.onnx").exists():
            draft = path.with_suffix(".part")
            options = ["-i", str(folder), "-o", str(draft), "-c", str(draft / "cache"), "-p", "int4", "-e", "cpu"]
            builder = [sys.executable, "-m", "onnxruntime_genai.models.builder"]
            subprocess.run([*builder, *options], check=True, stdout=subprocess.DEVNULL)
            draft.replace(path)
        config, threads = self.library.Config(str(path)), {"intra_op_num_threads": torch.get_num_threads()}
        config.overlay(json.dumps({"model": {"decoder": {"session_options": threads}}}))
        self.model = self.library.Model(config)
        self.padding = json.loads((path / "genai_config.json").read_bytes())["model"]["pad_token_id"]
        self.slots: dict[Opening, tuple[list[int], Any]] = {}

    def seconds(self, call: Call) -> float:
        cached = sum(sum(self.complete(*asked)) for asked in zip(call.prompts, call.tokens, call.openings, strict=True))
        return min(cached, self._batched(call)) if len(call.prompts) > 1 and call.sent else cached

    def complete(self, prompt: list[int], tokens: int, opening: Opening = ()) -> tuple[float, float]:
        """Seconds to read and to write. Each opening has a generator, which keeps what its last prompt shares."""
        held, generator = self.slots.get(opening) or ([], self._generator(1))
        started, known = time.perf_counter(), common_start(held, prompt[:-1])
        if held:
            generator.rewind_to(known)
        self.slots[opening] = prompt, generator
        generator.append_tokens(np.array(prompt[known:], np.int32))
        read = time.perf_counter()
        for _ in range(tokens):
            generator.generate_next_token()
        return read - started, time.perf_counter() - read

    def _batched(self, call: Call) -> float:
        started, longest = time.perf_counter(), max(map(len, call.prompts))
        generator = self._generator(len(call.prompts))
        generator.append_tokens(np.array([[self.padding] * (longest - len(ids)) + ids for ids in call.prompts], "i4"))
        for _ in range(max(call.tokens)):
            generator.generate_next_token()
        return time.perf_counter() - started

    def _generator(self, rows: int) -> Any:
        params = self.library.GeneratorParams(self.model)
        params.set_search_options(batch_size=rows, min_length=SLOT_TOKENS, max_length=SLOT_TOKENS, do_sample=False)
        return self.library.Generator(self.model, params)
