"""Traces on their way through the pipeline, and which of them still lack a step."""

from collections.abc import Callable, Generator, Iterable, Sequence

from decap.core.settings import Method
from decap.core.steps import Answer, Step, Trace
from decap.methods.table import METHODS, needs, reads_guidance
from decap.pipeline.checking import lacks_check
from decap.pipeline.models import Models

Steps = Generator[tuple[int, Step], None, None]


class Batch:
    """With `every_step`, a step runs even if no wanted method reads it."""

    def __init__(
        self, traces: Sequence[Trace], wanted: Sequence[Method], models: Models, every_step: bool = False
    ) -> None:
        self.traces = [_with_system(trace, models) for trace in traces]
        self.wanted, self.every_step = wanted, every_step

    def fill(self, step: str, compute: Callable[[list[Trace]], Iterable[Step]]) -> Steps:
        """Compute the step, in one call, for the traces that lack it."""
        if todo := [i for i, trace in enumerate(self.traces) if self._lacks(trace, step)]:
            yield from self.add(zip(todo, compute([self.traces[i] for i in todo]), strict=True))

    def add(self, results: Iterable[tuple[int, Step]]) -> Steps:
        """Keep each result, and pass on all but the answers that nobody asked for."""
        for i, step in results:
            self.traces[i] = self.traces[i].add(step)
            if not isinstance(step, Answer) or step.method in self.wanted:
                yield i, step

    def ready_to_answer(self, at_once: bool = False) -> list[tuple[int, Method]]:
        """What can be answered now. A method that builds on another's answer waits for it.

        With `at_once`, only the methods that read no step.
        """
        ready = []
        for i, trace in enumerate(self.traces):
            for method in self._unanswered(trace):
                if not (at_once and METHODS[method].needs):
                    ready += [(i, name) for name in _next_for(trace, method)]
        return list(dict.fromkeys(ready))

    def _lacks(self, trace: Trace, step: str) -> bool:
        if step == "reading" and trace.reading:
            return trace.reading.lacks_people
        if trace.sent_back or getattr(trace, step) is not None:
            return False
        if step == "rewrite":
            return self.every_step and bool(trace.flag and trace.flag.flagged) and trace.settings.on_flag == "rewrite"
        if step == "guidance" and not reads_guidance(trace):
            return False
        if self.every_step and step not in ("evidence", "blinding"):
            return True
        unanswered = self._unanswered(trace)
        unchecked = any(answer.check is None for answer in trace.answers.values())
        return bool(unanswered or unchecked) and step in needs(trace, unanswered)

    def _unanswered(self, trace: Trace) -> list[Method]:
        return [] if trace.sent_back else [method for method in self.wanted if not trace.answered(method)]


def _with_system(trace: Trace, models: Models) -> Trace:
    """Which steps a trace needs depends on its system prompt, which the models may supply."""
    settings = trace.settings.model_copy(update={"system": models.resolve(trace.settings).system})
    return trace.model_copy(update={"settings": settings})


def _next_for(trace: Trace, method: Method) -> list[Method]:
    """The method itself, or else the answers that it waits for. None while it waits only for Base's check."""
    needed = needs(trace, [method])
    if "check" in needed:
        if not trace.answered("base"):
            return ["base"]
        if lacks_check(trace, trace.answers["base"]):
            return []
    return [name for name in needed if name in METHODS and not trace.answered(name)] or [method]
