"""A visitor's results, kept in their browser tab so that a reload or a restart of the server loses nothing."""

import base64
import json
import zlib
from collections.abc import Mapping
from typing import Any

import gradio as gr

from decap.core import limits
from decap.render.templating import render
from decap.ui import theme

VERSION = 1

_MOST_UNPACKED = 2 * limits.MAX_UPLOAD_BYTES


class Kept:
    """An event stores values by giving `parcel` the result of `put`. One that loads them takes `stored` last."""

    def __init__(self, name: str) -> None:
        self._prefix, self._warning = f"decap-{name}-{VERSION}:", f"{name}-not-kept"
        self.parcel, self.stored = gr.JSON(visible="hidden"), gr.Textbox(visible=False)
        gr.HTML(render("not_kept.html", id=self._warning), apply_default_css=False, js_on_load=None, padding=False)
        self.parcel.change(None, self.parcel, js=theme.script("kept.js"), api_visibility="private")

    def put(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """None forgets a name."""
        keep = {self._prefix + name: None if value is None else _packed(value) for name, value in values.items()}
        return {"keep": keep, "warning": self._warning}

    @property
    def collect(self) -> str:
        """A script that puts what is stored in the place of an event's last input."""
        found = f"Object.entries(sessionStorage).filter(([key]) => key.startsWith('{self._prefix}'))"
        return f"(() => {{ try {{ return JSON.stringify({found}); }} catch {{ return '[]'; }} }})()"

    def read(self, stored: object) -> dict[str, Any]:
        """What cannot be unpacked is passed over, and stays in the browser."""
        values, room = {}, _MOST_UNPACKED
        try:
            entries = [(str(key), str(text)) for key, text in json.loads(str(stored))]
        except (ValueError, TypeError, RecursionError):
            return {}
        for key, text in entries:
            try:
                room -= len(plain := zlib.decompressobj().decompress(base64.b64decode(text), max(room, 1)))
                values[key.removeprefix(self._prefix)] = json.loads(plain)
            except (ValueError, zlib.error, RecursionError):
                continue
        return values


def _packed(value: Any) -> str:
    return base64.b64encode(zlib.compress(json.dumps(value).encode())).decode()
