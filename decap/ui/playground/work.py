"""Work that a visitor is waiting for, and can stop."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal

from decap.core.errors import DecapError


@dataclass(kw_only=True)
class Work(ABC):
    """`ahead` counts the jobs before it in the models' queue."""

    state: Literal["idle", "queued", "running", "stopped"] = "idle"
    problem: str = ""
    ahead: int = 0

    @property
    def busy(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def stopped(self) -> bool:
        return self.state == "stopped"

    @abstractmethod
    def steps(self) -> Generator[None, None, None]:
        """Do what is left for as long as this is busy, pausing whenever there is more to show."""

    def stop(self) -> None:
        if self.busy:
            self.state = "stopped"

    def run(self) -> Generator[None, None, None]:
        """Stopping the work, or closing this, ends the model's part in it."""
        if self.state != "queued":
            return
        self.state = "running"
        try:
            yield
            yield from self.steps()
            if self.busy:
                self.state = "idle"
        except DecapError as error:
            self.problem = str(error) if self.busy else ""
        except Exception:
            self.problem = "The server failed on this. Its output has the details."
            raise
        finally:
            self.stop()
