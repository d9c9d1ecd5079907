"""Our engine beside llama.cpp's Q4_0, on the very requests that traces make of the writer's model.

`python -m benchmarks.peer` times one reply alone.
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing import get_context
from multiprocessing.managers import BaseManager
from typing import Any, Protocol, cast

import numpy as np
import torch
import xllamacpp

from benchmarks import gguf_file
from decap.core.paths import cache_dir
from decap.models.engine import Decode, Move
from decap.models.hub import locate
from decap.models.loading import load_language_model
from decap.models.profiles import PROFILES

# The tokens of a fixed wording.
Opening = tuple[int, ...]

SLOTS, SLOT_TOKENS = 14, 1024
_PROMPT, _WRITTEN = 250, 40


@dataclass
class Call:
    """Prompts that were sent together, and what was then `sent`. With `layers`, their states were read."""

    prompts: Sequence[list[int]]
    shared: Sequence[int]
    sent: list[tuple[list[int], list[int]]] = field(default_factory=list)
    layers: Sequence[int] = ()

    @property
    def openings(self) -> list[Opening]:
        return [tuple(prompt[:size]) for prompt, size in zip(self.prompts, self.shared, strict=True)]

    @property
    def tokens(self) -> list[int]:
        """How many each prompt got."""
        counts, live = [1] * len(self.prompts), list(range(len(self.prompts)))
        for rows, _ in self.sent:
            for row in (live := [live[row] for row in rows]):
                counts[row] += 1
        return counts


@dataclass
class Recorder:
    engine: Any
    calls: list[Call] = field(default_factory=list)
    sent: dict[int, list[tuple[list[int], list[int]]]] = field(default_factory=dict)

    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        self.calls.append(call := Call(prompts, shared))
        decode = self.engine.decode(prompts, shared, room)
        self.sent[id(decode)] = call.sent
        return decode

    def advance(self, moves: Sequence[Move], quick: bool = False) -> None:
        for decode, rows, tokens in moves:
            self.sent[id(decode)].append((rows, tokens))
        self.engine.advance(moves, quick)

    @property
    def has_int4(self) -> bool:
        return getattr(self.engine, "has_int4", False)

    def inspect(self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int]) -> Any:
        self.calls.append(Call(prompts, shared, layers=layers))
        return self.engine.inspect(prompts, shared, layers)

    def taken(self) -> list[Call]:
        """The calls since the last time."""
        calls, self.calls = self.calls, []
        return calls


class Peer(Protocol):
    def seconds(self, call: Call) -> float: ...

    def complete(self, prompt: list[int], tokens: int) -> tuple[float, float]:
        """Seconds to read the prompt, and to write that many tokens."""


@dataclass
class Ours:
    """It makes one call at a time, as the peers do, though in a trace they overlap."""

    engine: Any

    @torch.inference_mode()
    def seconds(self, call: Call) -> float:
        started = time.perf_counter()
        if call.layers:
            self.engine.inspect(call.prompts, call.shared, call.layers)
        else:
            decode = self.engine.decode(call.prompts, call.shared, len(call.sent))
            for sent in call.sent:
                self.engine.advance([Move(decode, *sent)], quick=True)
        return time.perf_counter() - started

    @torch.inference_mode()
    def complete(self, prompt: list[int], tokens: int) -> tuple[float, float]:
        started, decode = time.perf_counter(), self.engine.decode([prompt], [0], tokens)
        # The first token comes with the reading, as the peers' does.
        begun = time.perf_counter()
        for place in range(1, tokens):  # Tokens that the prompt lacks, so that none is read ahead.
            self.engine.advance([Move(decode, [0], [max(prompt) + place])], quick=True)
        return begun - started, time.perf_counter() - begun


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
        self.slots: dict[Opening, int] = defaultdict(lambda: len(self.slots) % SLOTS)

    def seconds(self, call: Call) -> float:
        started = time.perf_counter()
        with ThreadPoolExecutor(SLOTS) as pool:
            list(pool.map(self.complete, call.prompts, call.tokens, [self.slots[each] for each in call.openings]))
        return time.perf_counter() - started

    def complete(self, prompt: list[int], tokens: int, slot: int = SLOTS - 1) -> tuple[float, float]:
        asked = {"prompt": prompt, "n_predict": tokens, "temperature": 0, "ignore_eos": True, "cache_prompt": True}
        reply = self.server.handle_completions(asked | {"id_slot": slot})
        if "timings" not in reply:
            raise RuntimeError(f"llama.cpp refused a request: {reply}")
        return reply["timings"]["prompt_ms"] / 1000, reply["timings"]["predicted_ms"] / 1000


class _Apart(BaseManager):
    pass


_Apart.register("LlamaCpp", LlamaCpp)


@contextmanager
def llama_cpp(name: str, config: Any) -> Iterator[Peer]:
    """In a process of its own: its idle threads nearly halve the writing speed of an engine that shares one."""
    with _Apart(ctx=get_context("spawn")) as process:
        yield cast(Any, process).LlamaCpp(name, config)


def compare(engines: dict[str, Peer], traces: Sequence[Call], audit: Sequence[Call]) -> dict[str, dict[str, Any]]:
    """The engines take turns at each call, so that a busy moment on the machine slows all of them.

    Each has read the fixed wordings beforehand.
    """

    def seconds(calls: Sequence[Call]) -> Any:
        return np.sum([[engine.seconds(call) for engine in engines.values()] for call in calls], 0)

    openings = dict.fromkeys(opening for call in (*traces, *audit) for opening in call.openings)
    seconds([Call([[*opening, 0]], [len(opening)]) for opening in openings])
    traced, audited = seconds(traces), sum(len(call.prompts) for call in audit) / seconds(audit)
    return {
        name: {"seconds_for_traces": traced[i], "audit_prompts_a_second": audited[i], **rates}
        for i, (name, rates) in enumerate(one_reply(engines).items())
    }


def one_reply(engines: dict[str, Peer]) -> dict[str, dict[str, float]]:
    """Tokens a second, as the median of three turns each."""
    prompts = [list(range(first, first + _PROMPT)) for first in (1000, 2000, 3000)]
    seconds = np.median([[engine.complete(prompt, _WRITTEN) for engine in engines.values()] for prompt in prompts], 0)
    return {
        name: {"reads": _PROMPT / reading, "writes": (_WRITTEN - 1) / writing}
        for name, (reading, writing) in zip(engines, seconds, strict=True)
    }


def main() -> None:
    name = PROFILES["cpu"].writer
    model = load_language_model(name, "cpu")
    with llama_cpp(name, model.config) as other:
        print(json.dumps(one_reply({"llama.cpp": other, "ours": Ours(model.engine)})))


if __name__ == "__main__":
    main()
