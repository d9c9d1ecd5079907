"""A visitor without a browser, who sends the page's own events to a server on loopback."""

import json
import re
import uuid
from collections.abc import Sequence
from typing import Any

import requests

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

    def send(self, name: str, pressed: dict[str, str] | None = None, **values: Any) -> list[Any]:
        """Every output of an event, in order. `pressed` is what a button inside an HTML block sends."""
        event = self.events[name]
        data = [values.pop(str(label).lower(), start) for label, start in event["inputs"]]
        if values:
            raise LookupError(f"{name} has no input {next(iter(values))}")
        body = {"data": data, "fn_index": event["number"], "session_hash": self.session, "event_data": pressed}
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

    def ask(self, prompt: str, **boxes: str) -> str:
        return self._worked(self.send("playground.tab._submit", prompt=prompt, **boxes))

    def press(self, act: str) -> str:
        return self._worked(self.send("playground.tab._act", {"act": act}))

    def open_example(self, name: str) -> str:
        return self._worked(self.send("playground.tab._open_example", {"value": name}))

    def _worked(self, outputs: list[Any]) -> str:
        """Everything that the playground was sent. A problem on the finished page is an error."""
        outputs += self.send("playground.tab._work")
        if 'role="alert"' in (last := str(outputs[-1][0])):
            raise RuntimeError(re.sub("<[^>]*>", " ", last.partition('role="alert"')[2])[:400])
        return json.dumps(outputs)

    def evaluate(self, items: int, seed: int = 0, benchmark: str = "builtin", categories: Sequence[str] = ()) -> str:
        """Everything that the form was sent, as the run goes on a batch at a time."""
        from decap.data.benchmarks import catalogue

        choices = {"benchmark": benchmark, "categories": categories or catalogue.categories(benchmark)}
        outputs = self.send("evaluation.form._begin", **choices, methods=["base", "decap"], items=items, seed=seed)
        while not re.search(r"Done in|note error", json.dumps(outputs)):
            outputs += self.send("evaluation.form._batch")
        return json.dumps(outputs)

    def upload(self, event: str, button: str, name: str, content: str) -> str:
        (reply := self.http.post(f"{self.api}/upload", files={"files": (name, content)})).raise_for_status()
        file = {"path": reply.json()[0], "orig_name": name, "meta": {"_type": "gradio.FileData"}}
        return json.dumps(self.send(event, **{button: file}))

    def download(self) -> str | None:
        parcel = self.send("evaluation.saving.download json")[-1][0]
        return parcel and parcel["text"]
