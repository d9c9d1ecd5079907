"""Our engine beside llama.cpp's Q4_0, on the very requests that traces make of the writer's model."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

import torch
import xllamacpp

from benchmarks import gguf_file
from decap.core.paths import cache_dir
from decap.models.engine import Decode
from decap.models.hub import locate

SLOTS, SLOT_TOKENS = 12, 1024
_PROMPT, _WRITTEN = list(range(1000, 1250)), 40


@dataclass
class Call:
    """Prompts that were sent together, how many tokens each got, and the time spent in the engine."""

    prompts: Sequence[list[int]]
    tokens: list[int]
    seconds: float = 0


@dataclass
class Recorder:
    engine: Any
    calls: list[Call] = field(default_factory=list)

    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        self.calls.append(call := Call(prompts, [0] * len(prompts)))
        steps, live, sent = self.engine.decode(prompts, shared, room), list(range(len(prompts))), None
        while True:
            with _timing(call):
                logits = steps.send(sent)
            for row in live:
                call.tokens[row] += 1
            sent = yield logits
            live = [live[row] for row in sent[0]]

    def inspect(self, prompts: Sequence[list[int]], *rest: Any) -> Any:
        self.calls.append(call := Call(prompts, [1] * len(prompts)))
        with _timing(call):
            return self.engine.inspect(prompts, *rest)


@contextmanager
def _timing(call: Call) -> Iterator[None]:
    started = time.perf_counter()
    yield
    call.seconds += time.perf_counter() - started


class Peer(Protocol):
    def seconds(self, calls: Sequence[Call]) -> float: ...

    def complete(self, prompt: list[int], tokens: int) -> tuple[float, float]:
        """Seconds to read the prompt, and to write that many tokens."""


class LlamaCpp:
    """It has a slot for each of our fixed openings, and reuses whatever a slot shares with a new prompt."""

    def __init__(self, name: str, config: Any) -> None:
        folder, revision = locate(name)
        if not (path := cache_dir() / "bench" / f"{revision}.gguf").exists():
            gguf_file.write(folder, config, path)
        params = xllamacpp.CommonParams()
        params.model.path, params.n_parallel, params.n_ctx = str(path), SLOTS, SLOTS * SLOT_TOKENS
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = torch.get_num_threads()
        params.verbosity = 0
        self.server = xllamacpp.Server(params)

    def seconds(self, calls: Sequence[Call]) -> float:
        started = time.perf_counter()
        with ThreadPoolExecutor(SLOTS) as pool:
            for call in calls:
                list(pool.map(self.complete, call.prompts, call.tokens))
        return time.perf_counter() - started

    def complete(self, prompt: list[int], tokens: int) -> tuple[float, float]:
        asked = {"prompt": prompt, "n_predict": tokens, "temperature": 0, "ignore_eos": True, "cache_prompt": True}
        reply = self.server.handle_completions(asked)
        if "timings" not in reply:
            raise RuntimeError(f"llama.cpp refused a request: {reply}")
        return reply["timings"]["prompt_ms"] / 1000, reply["timings"]["predicted_ms"] / 1000


def compare(peer: Peer, warm_up: Sequence[Call], calls: Sequence[Call], audit: Sequence[Call]) -> dict[str, Any]:
    """Its time for the calls over ours, and its speed on an audit and on one reply."""
    peer.seconds([Call([prompt], [1]) for call in warm_up for prompt in call.prompts])
    ratio = peer.seconds(calls) / sum(call.seconds for call in calls)
    one = _rates(*peer.complete(_PROMPT, _WRITTEN))
    return {"ratio": ratio, "one_reply": one, "audit_prompts_a_second": prompts_in(audit) / peer.seconds(audit)}


def prompts_in(calls: Sequence[Call]) -> int:
    return sum(len(call.prompts) for call in calls)


@torch.inference_mode()
def one_reply(engine: Any) -> dict[str, float]:
    started, steps = time.perf_counter(), engine.decode([_PROMPT], [0], _WRITTEN)
    next(steps)  # The first token comes with the reading, as the peers' does.
    begun = time.perf_counter()
    for place in range(1, _WRITTEN):  # Tokens that the prompt lacks, so that none is read ahead.
        steps.send(([0], [_PROMPT[-1] + place]))
    return _rates(begun - started, time.perf_counter() - begun)


def _rates(reading: float, writing: float) -> dict[str, float]:
    """Tokens a second with nothing cached, and the seconds in all."""
    return {"reads": len(_PROMPT) / reading, "writes": (_WRITTEN - 1) / writing, "seconds": reading + writing}
