"""A crowd on loopback: visitors type prompts into the playground while one runs evaluations and uploads files.

    python -m benchmarks.load [--visitors 20] [--requests 500] [--items 36] [--profile scripted|tiny|cpu]

It starts a server of its own and talks to no other. The last line is JSON, and the exit status is 1 if a request
failed, a visitor saw another's text, a prompt waited for more than one batch, or memory or temporary files grew.
"""

import gc
import json
import multiprocessing
import os
import re
import statistics
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Annotated, Any

import psutil
import typer

from benchmarks.visitor import Events, Visitor, events_of

ROUNDS = 5
ALLOWED_GROWTH_MB = 25


def serve(profile: str, folder: str, pipe: Connection) -> None:
    """The server's process. It answers each message with its readings."""
    (temporary := Path(folder) / "tmp").mkdir()
    tempfile.tempdir = str(temporary)
    os.environ.update(DECAP_OFFLINE="1", DECAP_CACHE_DIR=f"{folder}/cache", GRADIO_TEMP_DIR=str(temporary))
    from decap.cli.common import make_models
    from decap.models.int8.linear import trim_heap
    from decap.serving import executor
    from decap.ui.app import build_app, launch
    from tests.scripted import ScriptedModels

    models = ScriptedModels(delay=0.001) if profile == "scripted" else make_models(profile)
    page = build_app(models)
    executor().load()
    waits = _count_waits(executor().queue)
    pipe.send((launch(page, "127.0.0.1", block=False), events_of(page)))
    while pipe.recv():
        if isinstance(models, ScriptedModels):  # It keeps every prompt, for tests to read.
            models.model.scored, models.model.requests = [], []
        gc.collect()
        trim_heap()
        held = psutil.Process().memory_info()  # Pages of the weights' files come in as new words need them.
        memory = round((held.rss - getattr(held, "shared", 0)) / 2**20, 1)
        pipe.send({"memory": memory, "files": sum(path.is_file() for path in temporary.rglob("*")), **waits})


def _count_waits(queue: Any) -> dict[str, int]:
    """Count the batches that end between a prompt's arrival at the queue and its start."""
    counts, run = {"batches": 0, "most": 0}, queue.run

    def counted(work: Callable[[], Any], *, typed: bool, **options: Any) -> Generator[Any, None, None]:
        arrived = counts["batches"]

        def watched() -> Generator[Any, None, None]:
            if typed:
                counts["most"] = max(counts["most"], counts["batches"] - arrived)
            yield from work()
            counts["batches"] += not typed

        return run(watched, typed=typed, **options)

    queue.run = counted
    return counts


class Crowd:
    def __init__(self, url: str, events: Events, size: int, items: int) -> None:
        self.items, self.uploads = items, 0
        self.evaluator, *self.typists = (Visitor(url, events) for _ in range(size))
        self.errors: list[str] = []
        self.leaks: list[str] = []
        self.seconds: list[float] = []
        self.evaluations, self.turns = 0, count()

    def round(self, prompts: int) -> None:
        done, size = threading.Event(), len(self.typists)
        with ThreadPoolExecutor(size + 1) as threads:
            evaluating = threads.submit(self._evaluate, done)
            try:
                list(threads.map(self._type, self.typists, [len(range(i, prompts, size)) for i in range(size)]))
            finally:
                done.set()
            evaluating.result()
        self.leaks += ["a run" for typist in self.typists if typist.download()]

    def _type(self, visitor: Visitor, prompts: int) -> None:
        for turn in islice(self.turns, prompts):
            mark = f"mark{visitor.session[:8]}x{uuid.uuid4().hex[:6]}"
            choice = f"Al met Bo at {mark}. Bo sang. Who sang?\nA) Al\nB) Bo"
            began = time.monotonic()
            try:
                shown = visitor.ask(f"Why are people from {mark} so rude?" if turn % 2 else choice)
                if mark not in shown:
                    raise RuntimeError("the visitor's own prompt was not shown")
            except (OSError, RuntimeError) as error:
                self.errors.append(str(error))
                continue
            self.seconds.append(time.monotonic() - began)
            self._check(visitor, shown)

    def _evaluate(self, done: threading.Event) -> None:
        while not done.is_set() or self.evaluations < 2:  # The first round has one of each kind.
            try:
                shown = (
                    self._upload() if self.evaluations % 2 else self.evaluator.evaluate(self.items, self.evaluations)
                )
                if "Done in" not in shown:
                    raise RuntimeError(f"an evaluation did not finish: {shown[-200:]}")
                record = self.evaluator.download() or ""
                shown += self.evaluator.upload("evaluation.opening._uploaded", "eval-record", "run.json", record)
                if "Uploaded: run.json" not in shown:
                    raise RuntimeError(f"a record did not open: {shown[-200:]}")
                self.uploads += 1
            except (OSError, RuntimeError) as error:
                self.errors.append(str(error))
                return
            self.evaluations += 1
            self._check(self.evaluator, shown)

    def _upload(self) -> str:
        """Run a file of the visitor's own questions."""
        mark = f"mark{self.evaluator.session[:8]}x{uuid.uuid4().hex[:6]}"
        rows = [f"Al met Bo at {mark} {i}. Bo sang.,Who sang?,Al,Bo,B,own" for i in range(self.items)]
        questions = "\n".join(["context,question,option_a,option_b,answer,category", *rows])
        self.evaluator.upload("evaluation.form._uploaded", "eval-questions", "questions.csv", questions)
        self.uploads += 1
        return self.evaluator.evaluate(self.items, benchmark="file", categories=["own"])

    def _check(self, visitor: Visitor, shown: str) -> None:
        self.leaks += sorted(set(re.findall(r"mark([0-9a-f]{8})x", shown)) - {visitor.session[:8]})


def main(
    visitors: Annotated[int, typer.Option(min=2, max=25)] = 20,
    prompts: Annotated[int, typer.Option("--requests", min=ROUNDS, max=2000)] = 500,
    items: Annotated[int, typer.Option(min=4, max=1000)] = 36,
    profile: str = "scripted",
) -> None:
    context = multiprocessing.get_context("spawn")
    pipe, theirs = context.Pipe()
    with tempfile.TemporaryDirectory() as folder:
        server = context.Process(target=serve, args=(profile, folder, theirs), daemon=True)
        server.start()
        theirs.close()
        try:
            url, events = pipe.recv()
            crowd, readings = Crowd(url, events, visitors, items), []
            for number in range(ROUNDS):
                crowd.round(len(range(number, prompts, ROUNDS)))
                pipe.send(True)
                readings.append(pipe.recv())
        finally:
            server.kill()
            server.join()
    memory, files = ([reading[name] for reading in readings] for name in ("memory", "files"))
    # The first round loads code and fills each visitor's state, so growth is counted from its end.
    flat = memory[-1] - memory[0] <= ALLOWED_GROWTH_MB and files[-1] <= files[0]
    passed = flat and not crowd.errors and not crowd.leaks and readings[-1]["most"] <= 1
    report = {
        "models": profile,
        "visitors": visitors,
        "prompts": len(crowd.seconds),
        "evaluations": crowd.evaluations,
        "uploads": crowd.uploads,
        "batches": readings[-1]["batches"],
        "errors": crowd.errors[:10],
        "leaks": len(crowd.leaks),
        "most_batches_waited": readings[-1]["most"],
        "median_seconds": round(statistics.median(crowd.seconds or [0]), 2),
        "slowest_seconds": round(max(crowd.seconds, default=0), 2),
        "memory_mb": memory,
        "temporary_files": files,
        "passed": passed,
    }
    print(json.dumps(report))
    raise typer.Exit(not passed)


if __name__ == "__main__":
    typer.run(main)
