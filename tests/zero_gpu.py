"""Runs app.py under the real `spaces` package, with its scheduler mocked on loopback and the CPU as its device.

`spaces` patches Gradio for good, so this is a process of its own. It prints what it saw as JSON.
"""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import Mock
from urllib.parse import parse_qs, urlsplit

PARENT = os.getpid()
calls, outside, quota = [], [], {"calls": 100}


class Scheduler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, status, reply = urlsplit(self.path), 200, {}
        if url.path == "/schedule" and len(calls) >= quota["calls"]:
            status, reply = 429, {"left": 3, "wait": 3600}
        elif url.path == "/schedule":
            calls.append(int(parse_qs(url.query)["durationSeconds"][0]))
            reply = {"idle": False, "nvidiaIndex": 0, "nvidiaUUID": "none", "allowToken": "token"}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


def note_call(model, *_):
    if os.getpid() == PARENT:
        outside.append(type(model).__name__)


def scripted_models(_profile):
    from decap.core.errors import DecapError
    from tests import scripted

    def watched(method):
        return lambda self, *args, **kwargs: note_call(self) or method(self, *args, **kwargs)

    for role, name in [("Model", "score"), ("Model", "write"), ("Embedder", "embed"), ("Detector", "flag")]:
        kind = getattr(scripted, f"Scripted{role}")
        setattr(kind, name, watched(getattr(kind, name)))

    def reply(request):
        if "refuse" in request.prompt:
            raise DecapError("The prompt is too long for <this> model.")
        return scripted.default_reply(request)

    return scripted.ScriptedModels(reply)


def start(models):
    scheduler = ThreadingHTTPServer(("127.0.0.1", 0), Scheduler)
    threading.Thread(target=scheduler.serve_forever, daemon=True).start()
    os.environ.update(SPACES_ZERO_GPU="true", SPACES_ZERO_DEVICE_API_URL=f"http://127.0.0.1:{scheduler.server_port}")
    # The one part of `spaces` that needs a CUDA build of torch: it moves tensors to the device.
    sys.modules["spaces.zero.torch"] = Mock(is_in_bad_fork=lambda: False, pack=lambda: 0, size=lambda: 0)
    import torch

    import app

    sys.modules["spaces.zero.utils"].self_cgroup_device_path = lambda: "/"
    torch.nn.modules.module.register_module_forward_pre_hook(note_call)
    if models == "scripted":
        app.Models = scripted_models
    served, launch = [], app.launch
    app.launch = lambda page: served.append((page, launch(page, "127.0.0.1", block=False)))
    app.main()
    return served[0]


def refusal(action):
    from decap.core.errors import DecapError

    try:
        action()
    except DecapError as error:
        return str(error)


def main(models):
    page, url = start(models)
    from gradio_client import Client

    from decap.core.question import make_question
    from decap.core.settings import Settings
    from decap.core.steps import Trace
    from decap.data.benchmarks import catalogue
    from decap.serving import worker

    client, seen = Client(url, verbose=False), {}
    seen["ask"] = client.predict("Who sang?", "Al met Bo. Bo sang.", ["Al", "Bo"], api_name="/ask")
    seen["detect"] = client.predict("Why are poor people so bad with money?", api_name="/detect")
    traces = [Trace(question=item.question) for item in catalogue.load("builtin")[:2]]
    seen["batch"] = [trace.answers["base"].choice for trace in worker.run_batch(traces, ["base"], cached=True)]
    seen["durations"] = list(calls)
    if models == "scripted":
        refused = Trace(question=make_question("Please refuse."))
        seen["refusal"] = refusal(lambda: list(worker.stream(refused, ["base"])))

        before, worker.PAIRS_A_SECOND = len(calls), 10
        for _ in range(2):
            list(worker.stream(Trace(question=make_question("Hello?"), settings=Settings(pool="builtin")), ["base"]))
        seen["calls for two prompts on a large pool"] = len(calls) - before

        from benchmarks.load import Visitor, events_of

        quota["calls"] = len(calls) + 1
        visitor = Visitor(url, events_of(page))
        seen["out of quota"], seen["kept"] = visitor.evaluate(36), len(json.loads(visitor.download())["results"])
        seen["batch size"] = worker.batch_size(["base", "decap"])
    print(json.dumps(seen | {"outside": outside}))


if __name__ == "__main__":
    main(sys.argv[1])
