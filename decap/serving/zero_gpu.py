"""ZeroGPU's policy. Each action is one call into a forked process, on plain data, and changes nothing that lasts."""

import html
import math
import re
from collections.abc import Callable, Generator
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

from decap.core.errors import DecapError

Work = Callable[..., Generator[Any, None, None]]

# A call's stated duration is charged up front, and it is refused if the visitor has less than that left.
START_SECONDS = 8
PROMPT_SECONDS = 25
BATCH_SECONDS = 30


class _Refusal(NamedTuple):
    """A DecapError on its way out of a GPU call. ZeroGPU keeps only the class name of an exception."""

    message: str


def duration(seconds_of_work: float) -> int:
    # A profile's figures are for full batches; a few items take as long as a typed prompt does.
    return max(PROMPT_SECONDS, START_SECONDS + math.ceil(seconds_of_work))


def call(
    work: Work, arguments: tuple[Any, ...], seconds: int, wanted: Callable[[], bool]
) -> Generator[Any, None, None]:
    """What `work(*arguments)` yields on a GPU. It has to be a module's own function, since it is pickled."""
    import gradio as gr

    try:
        # The call goes on only while this file exists: nothing else reaches it once it has begun.
        with NamedTemporaryFile() as ticket, closing(entry()(seconds, ticket.name, work, arguments)) as results:
            for result in results:
                if isinstance(result, _Refusal):
                    raise DecapError(result.message)
                if not wanted():
                    raise DecapError("Stopped.")
                yield result
    except gr.Error as error:  # The quota has ended, or no GPU came free.
        message = " ".join(html.unescape(re.sub("<[^>]*>", "", error.message)).split())
        raise DecapError(f"{error.title}: {message.rstrip('.')}.") from None


@cache
def entry() -> Work:
    """The one decorated function, which has to exist at launch. Each would move every model to the GPU again."""
    import spaces

    return spaces.GPU(_on_gpu, duration=lambda seconds, *_: seconds)


def _on_gpu(seconds: int, ticket: str, work: Work, arguments: tuple[Any, ...]) -> Generator[Any, None, None]:
    try:
        with closing(work(*arguments)) as results:
            for result in results:
                if not Path(ticket).exists():
                    return
                yield result
    except DecapError as error:
        yield _Refusal(str(error))
