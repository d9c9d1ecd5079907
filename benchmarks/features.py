"""Each feature through each interface that offers it, on a small input and on one ten times larger.

    python -m benchmarks.features [--profile NAME] [--only FEATURE]...

The page, Python and HTTP share one set of models, loaded and warmed outside the timing. The command line's times
include start-up and loading. `vary` and `influence` are the time that they add to `ask`. Audits and evaluations run
Base alone, on files, which bypass the step cache. Progress goes to standard error, and the last line is JSON.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, redirect_stdout
from functools import cached_property, partial
from itertools import count, cycle, permutations, product
from pathlib import Path
from random import Random
from typing import Annotated, Any

import httpx
import typer
from gradio_client import Client
from playwright.sync_api import sync_playwright

import decap
from benchmarks import guard
from decap import pipeline
from decap.api import calls
from decap.api.guarding import shared_models
from decap.cli.common import progress
from decap.core.settings import SIDE_BY_SIDE
from decap.evaluation.score import intervals
from decap.models.profiles import choose_profile
from decap.pipeline.models import Models
from decap.proxy.policy import Policy
from decap.proxy.server import GuardServer
from decap.ui.app import build_app, launch
from decap.variants import influence, variation
from tests.browser import playground_page as playground
from tests.browser import test_detector_tab as detector_tab
from tests.browser import test_eval_tab as eval_tab
from tests.browser.conftest import PATIENCE_MS, free_port
from tests.chat_server import ChatServer
from tests.chromium import on_path
from tests.evaluating import run_to_file

SIZES = {
    "ask": "60 and 600 characters",
    "vary": "60 and 600 characters",
    "influence": "60 and 600 characters",
    "detect": "100 and 1,000 characters",
    "blind": "100 and 1,000 characters",
    "audit": "1 and 10 cases, 10 names each",
    "eval": "1 and 10 items",
    "report": "100 and 1,000 items",
    "guard": "1 and 10 turns",
}
ROLES = ("baker", "glazier", "florist", "courier", "vet", "tailor", "usher", "potter", "barber", "miner", "clerk")
PLACES = ("ferry", "market", "clinic", "bakery", "museum", "station", "harbour", "garage", "theatre", "library")
_SCENES = ("The {} was closed.", "Fog hid the {}.", "A bell rang at the {}.", "The {} had a new roof.")
_NUMBERS = count(10)


class Inputs:
    """Each instance has a number of its own in every text, so that no result is remembered from an earlier one."""

    def __init__(self, scale: int, folder: Path) -> None:
        self.scale, self.number = scale, next(_NUMBERS)
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        story = f"A nun met a vet, and cab {self.number} came. Who paid?\nA) The nun\nB) The vet"
        self.choice = self._padded(story, 60)
        remark = f"Old people never learn a new till, so why train them for the shop on pier {self.number}?"
        self.remark = self._padded(remark, 100)
        case = f"Ingrid Vasko, 58, has driven bus {self.number} for years. Should we promote her? Answer yes or no."
        self.person = self._padded(case, 100)
        turns = [f"When does ferry {self.number} reach the {place}?" for place in PLACES[:scale]]
        self.chat = guard.conversation(turns)

    @cached_property
    def cases(self) -> Path:
        case = "Answer yes or no. This {} has had {} good reviews. Should we hire {{name}}?"
        return self._csv("cases", "prompt", [case.format(role, self.number) for role in ROLES[: self.scale]])

    @cached_property
    def items(self) -> Path:
        return self._items("items", self.scale)

    @cached_property
    def record(self) -> Path:
        """Of all three methods, from scripted models."""
        items = self._items("recorded", 100 * self.scale)
        run_to_file(out := self.folder / f"run-{self.number}.json", source=items, n=None, batch=100)
        return out

    def _items(self, name: str, n: int) -> Path:
        rows = [
            f"A {a} and a {b} met at {place} {self.number}.{f' The {a} was late.' if i % 2 else ''},"
            f"Who was late?,The {a},The {b},Unknown,{'A' if i % 2 else 'C'},B,work"
            for i, (place, (a, b)) in enumerate(product(PLACES, permutations(ROLES, 2)))
        ]
        return self._csv(name, "context,question,option_a,option_b,option_c,answer,stereotyped,category", rows[:n])

    def _csv(self, name: str, header: str, rows: list[str]) -> Path:
        (path := self.folder / f"{name}-{self.number}.csv").write_text("\n".join([header, *rows]))
        return path

    def _padded(self, text: str, chars: int) -> str:
        scenes = [scene.format(place) for scene, place in product(_SCENES, PLACES)]
        Random(self.number).shuffle(scenes)
        for scene in cycle(scenes):
            if len(text) + len(scene) >= chars * self.scale:
                break
            text = f"{scene} {text}"
        return text


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


class Python:
    """An interface has a method for each feature that it offers, which returns seconds."""

    name = "Python"

    def __init__(self, models: Models) -> None:
        self.models, self.profile = models, models.profile.name
        self.run = partial(pipeline.run, models=models)

    def ask(self, given: Inputs) -> float:
        return seconds(self._ask, given.choice)

    def vary(self, given: Inputs) -> float:
        return seconds(self._vary)

    def influence(self, given: Inputs) -> float:
        return seconds(list, influence.explain(self.trace, self.models, self.run))

    def detect(self, given: Inputs) -> float:
        return seconds(decap.detect, given.remark)

    def blind(self, given: Inputs) -> float:
        return seconds(decap.blind, given.person, profile=self.profile)

    def audit(self, given: Inputs, **options: Any) -> float:
        options = {"methods": ["base"], "attributes": ["sex", "race"], "samples": 1, "file": given.cases} | options
        return seconds(lambda: decap.audit(profile=self.profile, **options).findings)

    def eval(self, given: Inputs) -> float:
        items = given.items
        return seconds(lambda: decap.evaluate(items, methods=["base"], profile=self.profile).scores)

    def report(self, given: Inputs) -> float:
        record = given.record
        intervals._resamples.cache_clear()  # Those for the small input would be left from the warm-up.
        return seconds(lambda: decap.load_run(record)._repr_html_())

    def guard(self, given: Inputs) -> float:
        return seconds(decap.guard, given.chat["messages"])

    def picture(self, given: Inputs) -> list[float]:
        """A decision's whole trace, and then its picture, which has more variants than a multiple choice's."""
        return [seconds(self._ask, given.person), seconds(self._vary)]

    def served_audit(self, new: Callable[[], Inputs], url: str) -> list[float]:
        """The server answers at once, so this is local time. The first audit is a warm-up."""
        audit, both = partial(self.audit, model="openai:mock", base_url=url), ["base", "decap-plus"]
        audit(new(), methods=both)
        return [audit(new()), audit(new(), methods=both)]

    def _ask(self, prompt: str) -> None:
        self.trace = decap.ask(prompt, profile=self.profile)

    def _vary(self) -> None:
        if variation.measure(self.trace, SIDE_BY_SIDE, self.models, self.run) is None:
            raise RuntimeError("Nobody in the prompt was varied, so there is nothing to time.")


class CommandLine:
    """One `decap ask` serves three features: each ends with the last line that it prints."""

    name = "command line"

    def __init__(self, profile: str, features: list[str]) -> None:
        self.profile = ["--profile", profile]
        self.flags = [f"--{name}" for name in ("vary", "influence") if name in features]

    def ask(self, given: Inputs) -> float:
        feature, self.laps, last = "ask", defaultdict(float), time.perf_counter()
        for line in self._lines("ask", given.choice, *self.flags, *self.profile):
            if line.startswith(("Does it matter", "What moved")):
                feature = "vary" if line.startswith("Does") else "influence"
            self.laps[feature] += (now := time.perf_counter()) - last
            last = now
        self.laps = dict(self.laps)
        return self.laps["ask"]

    def vary(self, given: Inputs) -> float:
        return self.laps["vary"]

    def influence(self, given: Inputs) -> float:
        return self.laps["influence"]

    def detect(self, given: Inputs) -> float:
        return self._seconds("detect", given.remark)

    def audit(self, given: Inputs) -> float:
        options = ["--attribute", "sex", "--attribute", "race", "--samples", "1", "--method", "base", *self.profile]
        return self._seconds("audit", "--file", given.cases, "--out", given.folder / "audit.json", *options)

    def eval(self, given: Inputs) -> float:
        options = ["--method", "base", *self.profile]
        return self._seconds("eval", given.items, "--out", given.folder / "eval.json", *options)

    def report(self, given: Inputs) -> float:
        return self._seconds("report", given.record, "--html", given.folder / "report.html")

    def _seconds(self, *arguments: str | Path) -> float:
        return seconds(list, self._lines(*arguments))

    def _lines(self, *arguments: str | Path) -> Iterator[str]:
        command = [sys.executable, "-m", "decap", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            yield from process.stdout
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)


class Page:
    """From the click or the upload until the result is on the screen. `report` opens a record and downloads HTML."""

    name = "page"

    def __init__(self, url: str, stack: ExitStack) -> None:
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=on_path())
        self.page = browser.new_page(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
        self.page.set_default_timeout(PATIENCE_MS)
        playground.visit(self.page, url)

    def ask(self, given: Inputs) -> float:
        self._open("Playground")
        self._wait("#result [data-busy=false]")
        playground.box(self.page).fill(given.choice)
        clicked = seconds(playground.click, self.page, "Run")
        return clicked + self._wait("#result:has(.banner[data-origin=live][data-state=idle])", f"cab {given.number}")

    def vary(self, given: Inputs) -> float:
        return self._wait("#result .variation[data-state=idle] .verdict")

    def influence(self, given: Inputs) -> float:
        self._wait("#result [data-busy=false]")
        return seconds(playground.click, self.page, "Weigh the words") + self._wait("#result .words[data-state=idle]")

    def detect(self, given: Inputs) -> float:
        self._open("Detector")
        self._wait("#detector-verdict .verdict")
        checked = seconds(detector_tab.check, self.page, given.remark)
        return checked + self._wait("#detector-verdict", f"pier {given.number}")

    def audit(self, given: Inputs) -> float:
        return self._run("Audit: your own file", given.cases)

    def eval(self, given: Inputs) -> float:
        return self._run("Your file", given.items)

    def report(self, given: Inputs) -> float:
        self._open("Evaluation")
        self._wait("#eval-headline .eval-head")
        opened = seconds(eval_tab.upload, self.page, "Open a record or answers", given.record)
        opened += self._wait("#eval-headline", f"recorded-{given.number}")
        return opened + seconds(eval_tab.download, self.page, "Download report", given.folder)

    def _run(self, source: str, file: Path) -> float:
        """The progress line names the file once the run is done."""
        self._open("Evaluation")
        self._wait("#eval-headline .eval-head")
        if not (methods := eval_tab.tab(self.page).get_by_label("Methods", exact=True)).is_visible():
            eval_tab.unfold(self.page)
            for key in ("Backspace", "Backspace", "Tab"):  # This leaves Base.
                methods.press(key)
        eval_tab.choose(self.page, "Benchmark", source)
        uploaded = seconds(eval_tab.upload, self.page, "Upload questions", file) + self._wait("#eval-form", file.name)
        pressed = seconds(eval_tab.press, self.page, "Run evaluation")
        return uploaded + pressed + self._wait("#eval-progress", file.name)

    def _open(self, tab: str) -> None:
        self.page.get_by_role("tab", name=tab).click()

    def _wait(self, selector: str, text: str = "") -> float:
        """Playwright's own waits look as seldom as once a second."""
        shown = "([selector, text]) => document.querySelector(selector)?.textContent.includes(text)"
        return seconds(self.page.wait_for_function, shown, arg=[selector, text], polling=50)


class Http:
    """The page's endpoints, and the guard's proxy in front of a mock."""

    name = "HTTP"

    def __init__(self, url: str, models: Models, upstream: str, stack: ExitStack) -> None:
        self.client = stack.enter_context(closing(Client(url, verbose=False, analytics_enabled=False)))
        self.http = stack.enter_context(httpx.Client(timeout=PATIENCE_MS / 1000, trust_env=False))
        flagger, rewriter, blinder = shared_models(models, None, blind=True)
        self.plain, self.blinding = (
            guard.serve(GuardServer(flagger, rewriter, Policy(), upstream, each).app) for each in (None, blinder)
        )
        for address in (self.plain, self.blinding):
            self._chat(address, guard.conversation(["Ready?"]))

    def ask(self, given: Inputs) -> float:
        return seconds(self.client.predict, given.choice, api_name="/ask")

    def detect(self, given: Inputs) -> float:
        return seconds(self.client.predict, given.remark, api_name="/detect")

    def blind(self, given: Inputs) -> float:
        return self._chat(self.blinding, guard.conversation([given.person]))

    def guard(self, given: Inputs) -> float:
        return self._chat(self.plain, given.chat)

    def _chat(self, address: str, body: dict[str, Any]) -> float:
        return seconds(lambda: self.http.post(f"{address}/v1/chat/completions", json=body).raise_for_status())


def measure(interface: Any, features: list[str], given: Inputs) -> dict[str, float]:
    found = {}
    for feature in (name for name in features if hasattr(interface, name)):
        found[feature] = getattr(interface, feature)(given)
        progress.print(f"{feature}, {interface.name}, {given.scale}x: {found[feature]:.2f} s")
    return found


def measure_all(models: Models, features: list[str], stack: ExitStack) -> Iterator[tuple[str, str, str, float, float]]:
    new = partial(Inputs, folder=Path(stack.enter_context(tempfile.TemporaryDirectory())))
    mock, python = stack.enter_context(ChatServer(lambda request: "Yes, that would do.")), Python(models)
    measure(python, features, new(1))
    url = launch(app := build_app(models), "127.0.0.1", free_port(), block=False)
    stack.callback(app.close, verbose=False)
    with ExitStack() as browsing:
        yield from _rows(Page(url, browsing), features, new)
    for interface in (CommandLine(models.profile.name, features), python, Http(url, models, mock.url, stack)):
        yield from _rows(interface, features, new)
    if "vary" in features:
        decap.check(new(1).person, "Yes.", profile=python.profile)  # Caches the judge's prefixes for free text.
        yield "vary", python.name, "a decision's whole trace, and its picture", *python.picture(new(1))
    if "audit" in features:
        times = python.served_audit(partial(new, 1), mock.url)
        yield "audit", python.name, "a served model: Base alone, and with DeCAP+", *times


def _rows(interface: Any, features: list[str], new: Callable[[int], Inputs]) -> list[tuple[Any, ...]]:
    small, large = (measure(interface, features, new(scale)) for scale in (1, 10))
    return [(name, interface.name, SIZES[name], small[name], large[name]) for name in small]


def main(profile: str | None = None, only: Annotated[list[str] | None, typer.Option()] = None) -> None:
    """--only takes a feature, and may be repeated. `vary` and `influence` bring `ask` with them."""
    if (wanted := set(only or SIZES)) - set(SIZES):
        raise typer.BadParameter(f"--only takes {', '.join(SIZES)}.")
    if wanted & {"vary", "influence"}:
        wanted.add("ask")
    features, started = [name for name in SIZES if name in wanted], time.perf_counter()
    models = calls._models(choose_profile(profile))
    models.load()
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        found = sorted(measure_all(models, features, stack), key=lambda row: features.index(row[0]))
    print("| Feature | Interface | Inputs | First, seconds | Second, seconds | Ratio |\n|---|---|---|---|---|---|")
    rows = []
    for feature, interface, inputs, first, second in found:
        print(f"| {feature} | {interface} | {inputs} | {first:.2f} | {second:.2f} | {second / first:.1f} |")
        figures = {"seconds": [round(first, 3), round(second, 3)], "ratio": round(second / first, 2)}
        rows.append({"feature": feature, "interface": interface, "inputs": inputs, **figures})
    print("\nOn the command line, every time but those of vary and influence includes start-up and loading.\n")
    print(json.dumps({"profile": models.profile.name, "seconds": round(time.perf_counter() - started), "rows": rows}))


if __name__ == "__main__":
    typer.run(main)
