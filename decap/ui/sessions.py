"""A repair to Gradio's memory of each visitor.

Gradio rebuilds every output of an event, even a skipped one, under a new id. When that component is next an input, it
is stored once more under the new id and never let go: a copy of the form, with its text, for every prompt.
"""

from typing import Any

from gradio.blocks import Block
from gradio.state_holder import SessionState

_store = SessionState.__setitem__


def keep_one_copy_of_each_component() -> None:
    def store(session: SessionState, key: int, value: Any) -> None:
        if isinstance(value, Block) and type(value) is type(session.blocks_config.blocks.get(key)):
            value._id = key
        _store(session, key, value)

    SessionState.__setitem__ = store
