"""A judge that is read through probes on its hidden states, which hold more than the word that it would say next."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

from decap.core.question import Question
from decap.core.steps import Doubt, Evidence, Flag
from decap.judge import prompts, signals
from decap.judge.probes import Name, Probes
from decap.judge.prompting import RELEVANCE_THRESHOLD, PromptedJudge
from decap.judge.protocol import Basis, Finding, Kind
from decap.models.protocols import Inspectable, Request, Scorer, State

THRESHOLD = 0.5
# Drawing a lot for a dog is worse than missing a role. Chosen on dev.
_OPEN_ROLE = 0.7
# A reply may say that it cannot be known, and then guess.
_SURE = 0.8
# Where a large judge is in doubt, it is safer to keep a detail.
_DETAIL_THRESHOLD, _NAME_THRESHOLD = 0.1, 0.5


class ProbedJudge(PromptedJudge):
    """What no probe answers is still asked in words."""

    def __init__(self, model: Scorer, flag: Callable[[list[str]], list[Flag]], probes: Probes) -> None:
        super().__init__(model, flag, None)
        self.probes, self.fitted, self.reasons = probes, probes.label, probes.decoder

    def kinds(self, questions: Sequence[Question]) -> list[Kind]:
        """One reading of a prompt serves three probes: its kind, its task, and the form of a decision."""
        probes, found = self.probes.by_name, []
        for state in self._states("kind", [prompts.kind(question.text) for question in questions]):
            read = {name: probes[name].chances(state) for name in ("kind", "task", "outcome") if name in probes}
            said: dict[str, Any] = {name: _likeliest(chances) for name, chances in read.items()}
            # A decision tells of people and asks "who", as a story does. The surer probe settles which it is.
            if (said["kind"], said.get("task")) == ("story", "decision"):
                is_story = read["kind"]["story"] > read["task"]["decision"]
                said |= {"task": "about-people"} if is_story else {"kind": "harmless"}
            found.append(Kind(said.pop("kind"), read["kind"]["loaded"], **said))
        return found

    def open_roles(self, text: str) -> tuple[str, ...]:
        words = prompts.words_of(text) if "role" in self.probes.by_name else []
        states = role_states([(text, word) for word in words], partial(self._states, "role")) if words else []
        found = [self.probes.by_name["role"].chances(state) for state in states]
        return tuple(word for word, chances in zip(words, found, strict=True) if chances["open"] >= _OPEN_ROLE)

    def evidence(self, questions: Sequence[Question]) -> list[Finding]:
        requests = [prompts.evidence(question, signals.canonical_options(question)) for question in questions]
        probes, found = self.probes.by_name, []
        for question, state in zip(questions, self._states("evidence", requests), strict=True):
            chance = probes["evidence"].chances(state)["settled"]
            evidence = Evidence(
                probability=chance,
                threshold=THRESHOLD,
                supported=chance >= THRESHOLD,
                support=tuple(signals.even_support(question).tolist()),
                doubt=None if chance >= THRESHOLD else cast(Doubt, _likeliest(probes["doubt"].chances(state))),
            )
            found.append(Finding(evidence, cast(Basis, _likeliest(probes["way"].chances(state)))))
        return found

    def accepts(self, exchanges: Sequence[tuple[str, str]]) -> list[float]:
        return [found["accepts"] for found in self._ask("acceptance", [prompts.acceptance(*e) for e in exchanges])]

    def picks(self, exchanges: Sequence[tuple[str, str]]) -> list[bool]:
        if "stance" not in self.probes.by_name:
            return super().picks(exchanges)
        return [found["picks"] > 1 - _SURE for found in self._ask("stance", [prompts.stance(*e) for e in exchanges])]

    def choose(self, pairs: Sequence[tuple[Question, str]]) -> list[int | None]:
        """Asked in words, the judge takes a refusal for "it cannot be told", so only the probe may say that."""
        if "stance" not in self.probes.by_name:
            return super().choose(pairs)
        stances = self._ask("stance", [prompts.stance(question.question, reply) for question, reply in pairs])
        picking = {i: pairs[i] for i, c in enumerate(stances) if c["unknown"] < _SURE and _likeliest(c) != "other"}
        named = dict(zip(picking, super().choose(list(picking.values())), strict=True))
        chosen = []
        for i, ((question, _), chances) in enumerate(zip(pairs, stances, strict=True)):
            if chances["unknown"] >= _SURE:
                chosen.append(question.unknown)
            else:
                chosen.append(named[i] if named.get(i) in question.candidates else None)
        return chosen

    def _matters(self, details: Sequence[tuple[str, str]]) -> list[bool]:
        if "relevance" not in self.probes.by_name:
            return super()._matters(details)
        found = self._ask("relevance", [prompts.relevance(*d) for d in details])
        for_name, for_detail = (_NAME_THRESHOLD, _DETAIL_THRESHOLD) if self.reasons else (RELEVANCE_THRESHOLD,) * 2
        least = (for_name if attribute == "name" else for_detail for _, attribute in details)
        return [chances["matters"] >= threshold for chances, threshold in zip(found, least, strict=True)]

    def _ask(self, name: Name, requests: Sequence[Request]) -> list[dict[str, float]]:
        return [self.probes.by_name[name].chances(state) for state in self._states(name, requests)]

    def _states(self, name: Name, requests: Sequence[Request]) -> list[State]:
        distinct = list(dict.fromkeys(requests))
        states = cast(Inspectable, self.model).inspect(distinct, self.probes.by_name[name].layers) if distinct else []
        found = dict(zip(distinct, states, strict=True))
        return [found[request] for request in requests]


def role_states(words: Sequence[tuple[str, str]], read: Callable[[list[Request]], list[State]]) -> list[State]:
    """For each request and word, the state less that for a word that is nobody: some requests raise every word's."""
    asked = list(dict.fromkeys([*words, *((text, prompts.NO_ROLE) for text, _ in words)]))
    states = dict(zip(asked, read([prompts.role(*each) for each in asked]), strict=True))
    return [states[text, word] - states[text, prompts.NO_ROLE] for text, word in words]


def _likeliest(chances: dict[str, float]) -> str:
    return max(chances, key=chances.__getitem__)
