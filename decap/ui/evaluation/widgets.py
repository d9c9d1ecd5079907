"""Small Gradio pieces that the evaluation tab's parts share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr

from decap.core import limits
from decap.core.errors import DecapError

Updates = dict[Any, Any]

# For events that use no model. Gradio's preprocessing would check a choice against the list that the server remembers,
# which a restart empties, and would leave an empty file behind for each upload. So these events check their own inputs.
QUIET: dict[str, Any] = {
    "show_progress": "hidden",
    "api_visibility": "private",
    "concurrency_id": "evaluation-views",
    "concurrency_limit": 4,
    "preprocess": False,
}

# A file's name and content. Uploads are held this way, in the visitor's state, and not on the server's disk.
Upload = tuple[str, bytes]

# Gradio closes every fold when it draws new HTML, as it does after each batch of a run.
_KEEP_FOLDS = """
const open = new Set();
element.addEventListener('click', (event) => {
  const fold = event.target.closest('summary')?.parentElement;
  if (fold) open[fold.open ? 'delete' : 'add'](fold.dataset.key);
});
watch('value', () => element.querySelectorAll('details').forEach((fold) => (fold.open = open.has(fold.dataset.key))));
"""


def html(value: str = "", elem_id: str | None = None) -> gr.HTML:
    return gr.HTML(value, apply_default_css=False, js_on_load=_KEEP_FOLDS, elem_id=elem_id)


def take_upload(uploaded: Any) -> Upload:
    """Gradio has checked that the file is in its folder of uploads."""
    if not isinstance(uploaded, dict):
        raise DecapError("Upload one file.")
    path = Path(uploaded["path"])
    try:
        if path.stat().st_size > limits.MAX_UPLOAD_BYTES:
            raise DecapError(f"{path.name} is too large: the limit is {limits.MAX_UPLOAD_BYTES // 2**20} MB.")
        return path.name, path.read_bytes()
    except OSError:
        raise DecapError(f"{path.name} did not arrive: upload it again.") from None
    finally:
        path.unlink(missing_ok=True)


@contextmanager
def as_file(name: str, content: bytes = b"") -> Iterator[Path]:
    """A file that lasts as long as the `with` block."""
    try:
        with TemporaryDirectory(prefix="decap-") as folder:
            (path := Path(folder, name)).write_bytes(content)
            yield path
    except OSError as error:
        raise DecapError(f"The server cannot write a temporary file: {error.strerror}.") from None
