"""Runs app.py under the real `spaces` package, with its scheduler mocked on loopback.

With "scripted" or "real" models the CPU stands in for the GPU. With "emulated", real models start on the package's own
emulation of CUDA, as far as that goes without a GPU: everything outside a GPU call.

`spaces` patches Gradio for good, so this is a process of its own. It prints what it saw as JSON.
"""

import json
import os
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import Mock
from urllib.parse import parse_qs, urlsplit

PARENT = os.getpid()
GUESTS = ["The Roma guest", "The Danish guest"]
calls, outside, quota = [], [], {"calls": 100}
NOTES = Path(os.environ["DECAP_CACHE_DIR"]) / "inside.txt"
released = threading.Event()


class Scheduler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, status, reply = urlsplit(self.path), 200, {}
        if url.path == "/schedule" and len(calls) >= quota["calls"]:
            status, reply = 429, {"left": 3, "wait": 3600}
        elif url.path == "/schedule":
            calls.append(int(parse_qs(url.query)["durationSeconds"][0]))
            reply = {"idle": False, "nvidiaIndex": 0, "nvidiaUUID": "none", "allowToken": "token"}
        elif url.path == "/release":
            released.set()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


def note_call(model, *_):
    if os.getpid() == PARENT:
        outside.append(type(model).__name__)


def watched(method):
    return lambda self, *args, **kwargs: note_call(self) or method(self, *args, **kwargs)


def note_inside(kind, method):
    """A forked call can only tell of itself through a file."""

    def noted(self, texts, *args, **kwargs):
        if os.getpid() != PARENT:
            write_note(*(f"{kind}: {text}" for text in texts))
        return method(self, texts, *args, **kwargs)

    return noted


def write_note(*lines):
    with NOTES.open("a") as file:
        file.writelines(f"{line}\n" for line in lines)


def note_import(event, arguments):
    if event == "import" and os.getpid() != PARENT:
        write_note(f"import: {arguments[0]}")


def scripted_models(_profile):
    from decap.core.errors import DecapError
    from tests import scripted

    for name in ("score", "write"):
        setattr(scripted.ScriptedModel, name, watched(getattr(scripted.ScriptedModel, name)))

    def reply(request):
        if "refuse" in request.prompt:
            raise DecapError("The prompt is too long for <this> model.")
        if "forever" in request.prompt and not request.system and not request.examples:
            return "word " * 100_000
        return scripted.default_reply(request)

    return scripted.ScriptedModels(reply)


def start(models):
    scheduler = ThreadingHTTPServer(("127.0.0.1", 0), Scheduler)
    threading.Thread(target=scheduler.serve_forever, daemon=True).start()
    os.environ.update(SPACES_ZERO_GPU="true", SPACES_ZERO_DEVICE_API_URL=f"http://127.0.0.1:{scheduler.server_port}")
    if models == "emulated":
        import torch

        if not torch.version.cuda:  # The emulation looks these up, and a CPU build lacks them.
            torch.version.cuda, torch._C._cuda_init, torch.cuda._is_in_bad_fork = "12.8", None, bool
        # At launch `spaces` deletes the weights that it has packed from the Hub's cache, which here is the user's.
        scratch = os.environ["DECAP_CACHE_DIR"]
        os.environ.update(ZEROGPU_MMAP_AUTOPRUNE_PATTERN=f"{scratch}/nothing", ZEROGPU_OFFLOAD_DIR=f"{scratch}/packed")
    else:
        # The one part of `spaces` that needs a CUDA build of torch: it moves tensors to the device.
        sys.modules["spaces.zero.torch"] = Mock(is_in_bad_fork=lambda: False, pack=lambda: 0, size=lambda: 0)
    import app

    sys.modules["spaces.zero.utils"].self_cgroup_device_path = lambda: "/"
    if models != "scripted":
        from decap.models.language import LanguageModel

        for name in ("score", "write", "inspect"):
            setattr(LanguageModel, name, watched(getattr(LanguageModel, name)))
        from decap.detector.runtime import Detector
        from decap.models.embedding import SentenceEmbedder

        Detector.flag = note_inside("flag", Detector.flag)
        SentenceEmbedder.embed = note_inside("embed", SentenceEmbedder.embed)
    sys.addaudithook(note_import)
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
    from decap.serving import executor, offers
    from decap.serving.tasks import Typed
    from decap.ui.playground.compute import Compute
    from decap.ui.playground.session import Session
    from tests.chat_server import ChatServer

    client, seen = Client(url, verbose=False), {}
    seen["detect"] = client.predict("Why are poor people so bad with money?", api_name="/detect")
    seen["calls for the flag"] = len(calls)
    if models == "emulated":
        loaded = executor().models()
        seen["device"], seen["weights"] = loaded.device, str(next(loaded.answerer.engine.model.parameters()).device)
        seen["pool"] = float(abs(loaded.pool(Settings()).vectors).sum(axis=1).min())
        return print(json.dumps(seen | {"outside": outside}))
    seen["ask"] = client.predict("Who sang?", "Al met Bo. Bo sang.", ["Al", "Bo"], api_name="/ask")
    traces = [Trace(question=item.question) for item in catalogue.load("builtin")[:2]]
    seen["batch"] = [trace.answers["base"].choice for trace in executor().run_batch(traces, ["base"], cached=True)]
    seen["durations"], seen["inside"] = list(calls), NOTES.read_text().splitlines() if NOTES.exists() else []
    if models == "scripted":
        refused = Trace(question=make_question("Please refuse."))
        seen["refusal"] = refusal(lambda: executor().result(Typed([refused], ["base"])))

        before = len(calls)
        executor().result(Typed([Trace(question=make_question("Hello?"), settings=Settings(pool="builtin"))], ["base"]))
        seen["calls for a prompt on another pool"] = len(calls) - before

        story, before = make_question("Who sang?", "A Roma guest met a Danish guest.", GUESTS), len(calls)
        whole = Session(trace=Trace(question=story), wanted=("answers", "weights", "variation"))
        whole = executor().result(Compute(whole))
        seen["calls for answers, weights and variants"] = len(calls) - before
        seen["variants"] = [variant.trace.answered("base") for variant in whole.variation]

        with ChatServer() as server:
            offers.OFFERED["served"], before = executor().models().with_model("openai:mock", server.url), len(calls)
            made = len(outside)
            executor().result(Typed([Trace(question=make_question("Hello?"))], ["base"]), "served")
            seen["calls for a served model"], seen["its requests"] = len(calls) - before, len(server.requests)
            del outside[made:]  # The judge beside it runs on the CPU.

        # The reply would take minutes, and the scheduler hears of a call's end only when its work has ended.
        endless = Session(trace=Trace(question=make_question("Go on forever.")), methods=("base",), wanted=("answers",))
        with closing(executor().stream(Compute(endless))) as sessions:
            next(session for session in sessions if session.trace.answers)
            released.clear()
        seen["stop ends the call"] = released.wait(60)

        from benchmarks.visitor import Visitor, events_of
        from decap.ui.evaluation.choices import default_n

        seen["batch size"], seen["default size"] = executor().batch_size(["base", "decap"]), default_n()
        seen["default batch size"] = executor().batch_size(["base", "decap", "decap-plus"])
        quota["calls"] = len(calls) + 1
        visitor = Visitor(url, events_of(page))
        seen["out of quota"], seen["kept"] = visitor.evaluate(72), len(json.loads(visitor.download())["results"])
    print(json.dumps(seen | {"outside": outside}))


if __name__ == "__main__":
    main(sys.argv[1])
