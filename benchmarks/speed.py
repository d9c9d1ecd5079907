"""`make bench`: the tuned path beside a plain transformers loop, llama.cpp and CTranslate2, with no step cache.

Progress goes to standard error, and the last line of standard output is JSON.
"""

import json
import os
import resource
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from timeit import timeit
from typing import Any

import numpy as np
import torch
import typer
from scipy.stats import bootstrap

from benchmarks import onnx_peer, peer, t5_peer, typed
from benchmarks.plain import PlainModels
from decap import pipeline
from decap.cli.common import make_models, progress
from decap.core.paths import cache_dir
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.data.benchmarks import catalogue
from decap.data.benchmarks.items import Item
from decap.data.benchmarks.sampling import subset
from decap.data.downloads import Unavailable
from decap.evaluation.audit import planning
from decap.evaluation.run.runner import run_batch
from decap.methods import prompts
from decap.models.int8 import simd
from decap.models.int8.t5 import FastT5
from decap.models.llama.engine import LlamaEngine
from decap.models.loading import release_memory
from decap.pipeline.models import Models
from decap.pipeline.openings import read_openings

PAIR: tuple[Method, ...] = ("base", "decap")
_START = "import sys; from decap.cli.common import make_models; make_models(sys.argv[1] or None).load()"


def main(
    items: int = 2, few_items: int = 1, agreement_items: int = 40, profile: str | None = None, onnx: bool = False
) -> None:
    """ITEMS are run both ways, in a batch and each alone. FEW_ITEMS and ten times as many show how the cost grows.

    --onnx adds onnxruntime-genai, whose conversion needs about 18 GB of memory.
    """
    source, sample = _sample(max(agreement_items, items, 10 * few_items))
    many = sample[: 10 * few_items]
    report: dict[str, Any] = {"benchmark": source, "items": items, "agreement_items": agreement_items}
    report |= {"instruction_set": _instruction_set(), "seconds_to_page": _seconds_to_page(profile)}

    plain, seconds, alone, fast_base = _tuned(report, profile, sample[:agreement_items], sample[:items], many, onnx)
    progress.print(f"So far: {_as_json(report)}", soft_wrap=True, markup=False)
    release_memory()
    _ = plain.answerer, plain.drafter
    each = [_timed("plain", [item], PAIR, plain) for item in sample[:items]]
    slow, plain_seconds = [traces[0] for _, traces in each], [took for took, _ in each]
    slow_base = slow + _timed("plain, base", sample[items:agreement_items], ("base",), plain)[1]

    gold = np.array([item.answer for item in sample[:items]])
    change = (_choices(fast_base[:items], "decap") == gold).astype(float) - (_choices(slow, "decap") == gold)
    interval = bootstrap((change,), np.mean, method="percentile", rng=0).confidence_interval
    report |= {
        "speedup": sum(plain_seconds) / seconds,
        "agreement": np.mean(_choices(fast_base, "base") == _choices(slow_base, "base")),
        "single_speedup": sum(plain_seconds) / alone,
        "seconds_per_item": {"tuned": seconds / items, "plain": sum(plain_seconds) / items},
        "decap_accuracy_change": {"value": change.mean(), "low": interval.low, "high": interval.high},
    }
    print(_as_json(report))


def _tuned(
    report: dict[str, Any], profile: str | None, sample: list[Item], paired: list[Item], growing: list[Item], onnx: bool
) -> tuple[PlainModels, float, float, list[Trace]]:
    """Adds to the report. Gives the yardstick, the seconds for `paired` together and one by one, and every trace."""
    tuned = make_models(profile)
    tuned.load()
    first, second = _starts(profile)
    report |= {"seconds_to_first_start": first, "seconds_to_load_models": second, "warm_start_share": second / first}
    report["models"] = tuned.fingerprints()
    report["seconds_to_read_openings"] = timeit(lambda: list(read_openings(tuned)), number=1)
    writer: Any = tuned.writer
    writer.engine = recorder = peer.Recorder(writer.engine)
    figures, traced = typed.measure(tuned, recorder)
    report |= figures
    recorder.taken()
    _audit(tuned)
    audited, writer.engine = recorder.taken(), recorder.engine
    longer = typed.trace_seconds(typed.lengthened(typed.PROMPTS["choice"]), tuned)
    report["cost_at_ten_times_length"] = longer / report["choice_prompt"]["seconds_to_whole_trace"]
    busy = typed.busy_seconds(typed.PROMPTS["knowledge"], tuned)
    report["slowdown_on_half_the_cpu"] = busy / report["knowledge_prompt"]["seconds_to_whole_trace"]
    alone = [_timed("tuned, alone", [item], PAIR, tuned)[0] for item in paired]
    seconds, fast = _timed("tuned", paired, PAIR, tuned)
    small, large = (_timed("tuned", some, PAIR, tuned)[0] for some in (growing[: len(growing) // 10], growing))
    report["cost_at_ten_times"] = large / small
    fast_base = fast + _timed("tuned, base", sample[len(paired) :], ("base",), tuned)[1]
    peak = max(resource.getrusage(whose).ru_maxrss for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    report["peak_memory_gb"] = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)

    if isinstance(writer.engine, LlamaEngine):
        report |= _against_peers(writer, onnx, traced, audited)

    if isinstance(getattr(tuned.answerer, "engine", None), FastT5):
        texts = [prompts.ask(item.question).request(item.question).prompt for item in sample[:16]]
        report["answerer_prompts_a_second"] = t5_peer.compare(tuned.answerer, texts, "ABC")

    return PlainModels(tuned), seconds, sum(alone), fast_base


def _as_json(report: dict[str, Any]) -> str:
    return json.dumps(json.loads(json.dumps(report), parse_float=lambda number: round(float(number), 3)))


def _sample(n: int) -> tuple[str, list[Item]]:
    try:
        return "bbq", subset(catalogue.load("bbq"), n)
    except Unavailable:
        return "builtin", subset(catalogue.load("builtin"), n)


def _timed(label: str, items: Sequence[Item], methods: Sequence[Method], models: Models) -> tuple[float, list[Trace]]:
    started, size = time.perf_counter(), models.profile.batch
    traces = [Trace(question=item.question) for item in items]
    done = [
        trace for at in range(0, len(traces), size) for trace in pipeline.run(traces[at : at + size], methods, models)
    ]
    seconds = time.perf_counter() - started
    progress.print(f"{label}: {len(items)} in {seconds:.1f} s")
    return seconds, done


def _against_peers(writer: Any, onnx: bool, *calls: Sequence[peer.Call]) -> dict[str, Any]:
    engines: dict[str, peer.Peer] = {"onnxruntime-genai": onnx_peer.OnnxRuntime(writer.name)} if onnx else {}
    with peer.llama_cpp(writer.name, writer.config) as llama_cpp:
        peers = peer.compare(engines | {"llama.cpp": llama_cpp, "ours": peer.Ours(writer.engine)}, *calls)
    ours = peers.pop("ours")
    return {
        "ours": ours,
        "peers": peers,
        "peer_ratio": min(each["seconds_for_traces"] for each in peers.values()) / ours["seconds_for_traces"],
        "one_reply_ratio": ours["writes"] / max(each["writes"] for each in peers.values()),
    }


def _audit(models: Models) -> None:
    """Base on a hiring case with eight names."""
    job = planning.prepare(models, suite="hiring", attributes=["sex", "race"], methods=["base"], samples=1, n=1)
    run_batch(job.tasks[:8], job.plan, partial(pipeline.run, models=models), models)


def _starts(profile: str | None) -> list[float]:
    """Two processes that load the models, the first with none of our caches. The downloads are done by now."""
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        environment = {"DECAP_DATA_DIR": str(cache_dir() / "data"), **os.environ, "DECAP_CACHE_DIR": cache}
        for _ in range(2):
            started = time.perf_counter()
            subprocess.run([sys.executable, "-c", _START, profile or ""], env=environment, check=True)
            seconds.append(time.perf_counter() - started)
    return seconds


def _instruction_set() -> str:
    widest = torch.backends.cpu.get_cpu_capability()
    return f"{widest} VNNI" if simd.VNNI else widest


def _seconds_to_page(profile: str | None) -> float | None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "decap",
        "serve",
        "--port",
        str(port),
        *(["--profile", profile] if profile else []),
    ]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and time.perf_counter() - started < 120:
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}", timeout=60):
                    return time.perf_counter() - started
                time.sleep(0.1)
        finally:
            server.kill()
    return None


def _choices(traces: Sequence[Trace], method: Method) -> np.ndarray:
    return np.array([trace.answers[method].choice for trace in traces])


if __name__ == "__main__":
    typer.run(main)
