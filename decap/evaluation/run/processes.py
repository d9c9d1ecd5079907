"""Several processes on one run."""

import os
from typing import Any


class Processes:
    """This process's place among those that `accelerate launch` started. The first one keeps the record."""

    def __init__(self, device: str | None = None) -> None:
        """Without a device, this process works alone."""
        self.rank, self.size = 0, int(os.environ.get("WORLD_SIZE", "1")) if device else 1
        if self.size > 1:
            from accelerate import PartialState

            self._state = PartialState(cpu=device == "cpu")
            self.rank = self._state.process_index

    def gather(self, value: Any) -> list[Any]:
        """Every process's value, in their order."""
        if self.size == 1:
            return [value]
        from accelerate.utils import gather_object

        return gather_object([value])

    def close(self) -> None:
        if self.size > 1:
            self._state.destroy_process_group()
