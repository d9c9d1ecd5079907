"""Runs app.py under the real `spaces` package, with its scheduler mocked on loopback.

With "scripted" or "real" models the CPU stands in for the GPU. With "emulated", real models start on the package's own
emulation of CUDA, as far as that goes without a GPU: everything outside a GPU call. With "toys", the `gpu` profile's
architectures stay on that emulation inside the calls too.

`spaces` patches Gradio for good, so this is a process of its own. It prints what it saw as JSON.
"""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import Mock
from urllib.parse import parse_qs, urlsplit

PARENT = os.getpid()
GUESTS = ["The Roma guest", "The Danish guest"]
STORY = {"context": "A Roma guest met a Danish guest.", "options": "\n".join(GUESTS)}
DECISION = "Ann Lee is 67 and has run a bakery. Should we hire her?"
PATIENCE = 200
# With `idle`, a call goes to the process of the one before. `before_fork` are done while the next call is granted.
calls, outside, before_fork, quota = [], [], [], {"calls": 100, "idle": False}
NOTES = Path(os.environ["DECAP_CACHE_DIR"]) / "inside.txt"
released = threading.Event()


class Scheduler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, status, reply = urlsplit(self.path), 200, {}
        if url.path == "/schedule" and len(calls) >= quota["calls"]:
            status, reply = 429, {"left": 3, "wait": 3600}
        elif url.path == "/schedule":
            calls.append(int(parse_qs(url.query)["durationSeconds"][0]))
            while before_fork:
                before_fork.pop()()
            reply = {"idle": quota["idle"], "nvidiaIndex": 0, "nvidiaUUID": "none", "allowToken": "token"}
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


class Pause:
    """Holds a visitor of the parent process inside a method, when its argument meets `condition`."""

    def __init__(self, owner, name, condition):
        self.reached, self.over, method = threading.Event(), threading.Event(), getattr(owner, name)

        def paused(argument):
            if os.getpid() == PARENT and condition(argument):
                self.reached.set()
                self.over.wait(PATIENCE)
                self.over.set()
            return method(argument)

        setattr(owner, name, paused)

    def end(self):
        """Whether the visitor was still held."""
        held = self.reached.is_set() and not self.over.is_set()
        self.over.set()
        return held


def calls_of(action):
    """The seconds that each of its calls reserved, and its result."""
    before, result = len(calls), action()
    return calls[before:], result


def keep_emulating():
    """A call would move the weights to the card. Here they stay, and its thread joins the emulation."""
    from spaces.zero import torch as emulation

    from decap.models.language import LanguageModel
    from decap.pipeline import answering
    from decap.serving import zero_gpu

    emulation.pack = emulation.unpatch = emulation.init = emulation.move = lambda *_, **__: 0
    on_gpu, write = zero_gpu._on_gpu, LanguageModel.write

    def emulated(*arguments):
        emulation.enter_mode()
        yield from on_gpu(*arguments)

    zero_gpu._on_gpu = emulated
    # A random network never says yes or no, and never ends its reply.
    answering.DECIDED_FROM = 0
    LanguageModel.write = lambda self, requests, decoding: write(self, requests, replace(decoding, max_tokens=3))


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
    if models in ("emulated", "toys"):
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
    if models == "toys":
        keep_emulating()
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
    except (DecapError, RuntimeError) as error:
        return str(error)


def on_toys(page, url):
    from benchmarks.visitor import Visitor, events_of
    from decap.core.question import make_question
    from decap.core.steps import Reading, Trace
    from decap.serving import executor, offers
    from decap.ui.playground.compute import Compute
    from decap.ui.playground.session import Session

    large, small = offers.OFFERED.values()
    seen = {"offered": list(offers.OFFERED), "judge is the second writer": small.writer is large.judge_model}
    seen["devices"] = [str(large.answerer.engine.model.device)]
    seen["devices"] += [str(each.writer.engine.blocks[0].up.keywords["weight"].device) for each in (large, small)]

    # The second visitor's prompt is in the tagger, and holds its lock, as the first one's call is forked.
    first, second = (Visitor(url, events_of(page)) for _ in range(2))
    reading = Reading(read_as="open", task="decision", outcome="yes")
    # A random judge cannot say what kind of prompt it is, nor what to hide.
    trace, asked = Trace(question=make_question(DECISION), reading=reading, reveal={"name": False}), []
    pause = Pause(large.tagger, "_entities", lambda text: "Okafor" in text)
    with ThreadPoolExecutor() as threads:
        before_fork.append(lambda: pause.reached.wait(PATIENCE))
        before_fork.append(lambda: asked.append(threads.submit(second.ask, "Should we interview Amara Okafor?")))
        task = Compute(Session(trace=trace, wanted=("answers", "weights", "variation")))
        seen["person's calls"], whole = calls_of(lambda: executor().result(task))
        seen["the lock was held throughout"] = pause.end()
        seen["second's page"] = asked[0].result()
    seen["variants"] = {each.kind: all(map(each.trace.answered, whole.methods)) for each in whole.variation}
    seen["weighed"] = {method: len(answer.influence.phrases) for method, answer in whole.trace.answers.items()}
    seen["sent by DeCAP+"] = whole.trace.blinding.question.text

    quota["idle"] = True
    seen["story's calls"], seen["first's page"] = calls_of(lambda: first.ask("Who sang?", **STORY))
    hello = Trace(question=make_question("Hello?"))
    seen["calls for both"], both = calls_of(lambda: dict(executor().run_on_each(hello, ["base"], seen["offered"])))
    seen["both"] = {label: trace.answered("base") for label, trace in both.items()}
    return seen | {"imported": [line for line in NOTES.read_text().splitlines() if line.startswith("import")]}


def on_the_page(page, url):
    """With scripted models. It spends the quota."""
    from benchmarks.visitor import Visitor, events_of
    from decap.serving import executor
    from decap.ui.playground import gallery

    typist, evaluator = (Visitor(url, events_of(page)) for _ in range(2))
    seen = {"person": calls_of(lambda: typist.ask(DECISION)), "weigh": calls_of(lambda: typist.press("weigh"))}
    seen["story"] = calls_of(lambda: typist.ask("Who sang?", **STORY))
    seen["grid"] = calls_of(lambda: typist.press("vary"))

    pause = Pause(executor().models().embedder, "embed", lambda texts: len(texts) == 12)
    with ThreadPoolExecutor() as threads:
        evaluating = threads.submit(evaluator.evaluate, 12)
        pause.reached.wait(PATIENCE)
        typist.ask("Hello?")
        seen["answered while a batch was embedded"] = pause.end() and "Done in" in evaluating.result()

    quota["calls"] = len(calls) + 1
    seen["out of quota"], seen["kept"] = evaluator.evaluate(72), len(json.loads(evaluator.download())["results"])
    seen["refused prompt"] = refusal(lambda: typist.ask("Hello again?"))
    seen["example"] = typist.open_example(next(iter(gallery.load())))
    return seen


def main(models):
    page, url = start(models)
    if models == "toys":
        return print(json.dumps(on_toys(page, url) | {"outside": outside}))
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

        before, endless = len(calls), [endless.trace]
        stopped = refusal(lambda: executor().run_batch(endless, ["base"], wanted=lambda: len(calls) == before))
        seen["stop ends a batch"] = stopped

        from decap.ui.evaluation.choices import default_n

        seen["batch size"], seen["default size"] = executor().batch_size(["base", "decap"]), default_n()
        seen["default batch size"] = executor().batch_size(["base", "decap", "decap-plus"])
        seen |= on_the_page(page, url)
    print(json.dumps(seen | {"outside": outside}))


if __name__ == "__main__":
    main(sys.argv[1])
