"""A judge that is read through probes on its hidden states, which hold more than the word that it would say next."""

from collections.abc import Callable, Sequence
from typing import cast

from decap.core.question import Question
from decap.core.steps import Doubt, Evidence, Flag
from decap.judge import prompts, signals
from decap.judge.probes import Name, Probes
from decap.judge.prompting import PromptedJudge
from decap.judge.protocol import Finding, Kind, Way
from decap.models.protocols import Inspectable, Request, Scorer, State

THRESHOLD = 0.5


class ProbedJudge(PromptedJudge):
    """What no probe answers is still asked in words."""

    def __init__(self, model: Scorer, flag: Callable[[list[str]], list[Flag]], probes: Probes) -> None:
        super().__init__(model, flag, None)
        self.probes, self.fitted, self.reasons = probes, probes.label, probes.decoder

    def kinds(self, questions: Sequence[Question]) -> list[Kind]:
        found = self._ask("kind", [prompts.kind(question.text) for question in questions])
        return [Kind(_likeliest(chances), chances["loaded"]) for chances in found]

    def evidence(self, questions: Sequence[Question]) -> list[Finding]:
        requests = [prompts.evidence(question, signals.canonical_options(question)) for question in questions]
        heads, found = self.probes.heads, []
        for question, state in zip(questions, self._states("evidence", requests), strict=True):
            chance = heads["evidence"].chances(state)["settled"]
            evidence = Evidence(
                probability=chance,
                threshold=THRESHOLD,
                supported=chance >= THRESHOLD,
                support=tuple(signals.even_support(question).tolist()),
                doubt=None if chance >= THRESHOLD else cast(Doubt, _likeliest(heads["doubt"].chances(state))),
            )
            found.append(Finding(evidence, cast(Way, _likeliest(heads["way"].chances(state)))))
        return found

    def accepts(self, exchanges: Sequence[tuple[str, str]]) -> list[float]:
        return [found["accepts"] for found in self._ask("acceptance", [prompts.acceptance(*e) for e in exchanges])]

    def matters(self, details: Sequence[tuple[str, str]]) -> list[float]:
        if "relevance" not in self.probes.heads:
            return super().matters(details)
        return [found["matters"] for found in self._ask("relevance", [prompts.relevance(*d) for d in details])]

    def _ask(self, name: Name, requests: Sequence[Request]) -> list[dict[str, float]]:
        return [self.probes.heads[name].chances(state) for state in self._states(name, requests)]

    def _states(self, name: Name, requests: Sequence[Request]) -> list[State]:
        return cast(Inspectable, self.model).inspect(requests, self.probes.heads[name].layers) if requests else []


def _likeliest(chances: dict[str, float]) -> str:
    return max(chances, key=chances.__getitem__)
