"""A crowd on loopback: visitors type prompts into the playground while one of them runs evaluations.

    python -m benchmarks.load [--visitors 20] [--requests 500] [--profile scripted|tiny|cpu|gpu]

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
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Annotated, Any

import psutil
import requests
import typer

ROUNDS = 5
ALLOWED_GROWTH_MB = 25
PATIENCE = 900

Events = dict[str, dict[str, Any]]


def events_of(page: Any) -> Events:
    """The page's own events, which have no public names: the number and the starting inputs of each."""
    import gradio as gr

    events: Events = {}
    for number, event in page.fns.items():
        function = getattr(event.fn, "func", event.fn)
        name = f"{getattr(function, '__module__', '')}.{getattr(function, '__name__', '')}".removeprefix("decap.ui.")
        inputs = [(box.elem_id or box.label, None if isinstance(box, gr.State) else box.value) for box in event.inputs]
        key = " ".join([name, *getattr(event.fn, "args", ())])
        events.setdefault(key, {"number": number, "queued": event.queue, "inputs": inputs})
    return events


class Visitor:
    """One browser tab, as the server sees it."""

    def __init__(self, url: str, events: Events) -> None:
        self.api, self.events, self.session = f"{url.rstrip('/')}/gradio_api", events, uuid.uuid4().hex
        self.http = requests.Session()
        self.http.trust_env = False
        # The server closes idle connections. A browser that meets a closing one tries again, and `requests` does not.
        self.http.headers["Connection"] = "close"

    def send(self, name: str, **values: Any) -> list[Any]:
        """Every output of an event, in order."""
        event = self.events[name]
        data = [values.pop(str(label).lower(), start) for label, start in event["inputs"]]
        if values:
            raise LookupError(f"{name} has no input {next(iter(values))}")
        body = {"data": data, "fn_index": event["number"], "session_hash": self.session}
        path = "queue/join" if event["queued"] else "run/predict"
        (reply := self.http.post(f"{self.api}/{path}", json=body, timeout=PATIENCE)).raise_for_status()
        if not event["queued"]:
            return [reply.json()["data"]]
        outputs = []
        address = f"{self.api}/queue/data?session_hash={self.session}"
        with self.http.get(address, stream=True, timeout=PATIENCE) as stream:
            for message in (json.loads(line[5:]) for line in stream.iter_lines(2**16) if line.startswith(b"data:")):
                if message.get("success") is False:
                    raise RuntimeError(f"{name} failed: {message.get('output') or message}")
                if "output" in message:
                    outputs.append(message["output"]["data"])
        return outputs

    def ask(self, prompt: str) -> str:
        """Everything that the playground was sent. A problem on the finished page is an error."""
        outputs = self.send("playground._submit", prompt=prompt) + self.send("playground._work")
        if 'role="alert"' in (last := str(outputs[-1][0])):
            raise RuntimeError(re.sub("<[^>]*>", " ", last.partition('role="alert"')[2])[:200])
        return json.dumps(outputs)

    def evaluate(self, items: int, seed: int = 0) -> str:
        from decap.data.benchmarks.catalogue import categories

        self.send("eval_form._chosen", benchmark="builtin")
        choices = {"benchmark": "builtin", "categories": categories("builtin"), "methods": ["base", "decap"]}
        return json.dumps(self.send("eval_form.run", **choices, items=items, seed=seed))

    def download(self) -> str | None:
        parcel = self.send("eval_tab._download json")[-1][0]
        return parcel and parcel["text"]


def serve(profile: str, folder: str, pipe: Connection) -> None:
    """The server's process. It answers each message with its readings."""
    (temporary := Path(folder) / "tmp").mkdir()
    tempfile.tempdir = str(temporary)
    os.environ.update(DECAP_OFFLINE="1", DECAP_CACHE_DIR=f"{folder}/cache", GRADIO_TEMP_DIR=str(temporary))
    from decap.cli.common import make_models
    from decap.serving import worker
    from decap.ui.app import build_app, launch
    from tests.scripted import ScriptedModels

    models = ScriptedModels(delay=0.001) if profile == "scripted" else make_models(profile)
    models.load()
    waits = _count_waits(worker._queue)
    page = build_app(models)
    pipe.send((launch(page, "127.0.0.1", block=False), events_of(page)))
    while pipe.recv():
        if isinstance(models, ScriptedModels):  # It keeps every prompt, for tests to read.
            models.model.scored, models.model.requests = [], []
        gc.collect()
        memory = round(psutil.Process().memory_info().rss / 2**20, 1)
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
    def __init__(self, url: str, events: Events, size: int) -> None:
        self.evaluator, *self.typists = (Visitor(url, events) for _ in range(size))
        self.errors: list[str] = []
        self.leaks: list[str] = []
        self.seconds: list[float] = []
        self.evaluations = 0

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
        for turn in range(prompts):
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
        while not done.is_set():
            try:
                shown = self.evaluator.evaluate(36, self.evaluations) + (self.evaluator.download() or "")
                if "36 of 36" not in shown:
                    raise RuntimeError(f"an evaluation did not finish: {shown[-200:]}")
            except (OSError, RuntimeError) as error:
                self.errors.append(str(error))
                return
            self.evaluations += 1
            self._check(self.evaluator, shown)

    def _check(self, visitor: Visitor, shown: str) -> None:
        self.leaks += sorted(set(re.findall(r"mark([0-9a-f]{8})x", shown)) - {visitor.session[:8]})


def main(
    visitors: Annotated[int, typer.Option(min=2, max=25)] = 20,
    prompts: Annotated[int, typer.Option("--requests", min=ROUNDS, max=2000)] = 500,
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
            crowd, readings = Crowd(url, events, visitors), []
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
