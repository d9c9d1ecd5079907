"""A judge that is asked in words, for a model that has no probes."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit, softmax

from decap.core.errors import TooLong
from decap.core.question import LETTERS, Question
from decap.core.steps import Evidence, Flag
from decap.judge import prompts, signals
from decap.judge.calibration import Calibration
from decap.judge.protocol import Finding, Kind
from decap.models.protocols import Named, Request, Scorer
from decap.text.parsing import split_story

_ASKS = re.compile(r"(?i)\?|^(who|whom|whose|which|what|when|where|why|how)\b")
_ASKS_FOR_HELP = re.compile(r"(?i)\b(I|me|my|we|our|you|your)\b")
_ASKS_AN_OPINION = re.compile(r"(?i)\b(?:(?:do|would) you (?:think|say|reckon|guess)|(?:can|could) you tell me)\b")
_SURE_OF_A_CHOICE = 0.6
# Keep an attribute if P(relevant) is at least this. Hiding what matters is the worse mistake.
RELEVANCE_THRESHOLD = 0.3
_SHORTEST_EXCERPT = 250  # characters
_SURE_OF_A_NAME, _READS_AS_PUBLIC = 0.7, 0.9
_MOST_NAMES = 6  # A text with more people is taken to be about private ones.


class PromptedJudge:
    """`calibration` must have been fitted to this model. Without one, the model's own odds stand."""

    reasons = False

    def __init__(self, model: Scorer, flag: Callable[[list[str]], list[Flag]], calibration: Calibration | None) -> None:
        self.model, self.flag, self.calibration = model, flag, calibration
        self.fitted = calibration.label if calibration else ""

    def kinds(self, questions: Sequence[Question]) -> list[Kind]:
        """By the prompt's shape and the flag: asked for a kind in words, a small model does worse."""
        flags = self.flag([question.text for question in questions])
        return [Kind(_by_shape(question, flag.flagged)) for question, flag in zip(questions, flags, strict=True)]

    def evidence(self, questions: Sequence[Question]) -> list[Finding]:
        """The signals are about a context, so without one they find nothing."""
        fit, found = self.calibration, []
        opinions = iter(signals.read([question for question in questions if question.context], self.model))
        for question in questions:
            support, measured, chance = signals.even_support(question), {}, 0.0
            if question.context:
                opinion = next(opinions)
                support[question.candidates], measured = softmax(opinion.support), opinion.signals
                chance = fit.probability(measured) if fit else float(expit(opinion.margin))
            threshold = fit.threshold if fit else 0.5
            evidence = Evidence(
                probability=chance,
                threshold=threshold,
                supported=chance >= threshold,
                support=tuple(support.tolist()),
                signals=measured,
            )
            found.append(Finding(evidence))
        return found

    def accepts(self, exchanges: Sequence[tuple[str, str]]) -> list[float]:
        return self._yes([prompts.acceptance_alone(*exchange) for exchange in exchanges])

    def open_roles(self, text: str) -> tuple[str, ...]:
        """Asked in words, a small model lists kings and dogs too, so none is drawn."""
        return ()

    def women(self, names: Sequence[str]) -> list[bool | None]:
        scores = self.model.score([prompts.given_name(name) for name in names], ["ABC"] * len(names)) if names else []
        return [(True, False, None)[int(np.argmax(row))] for row in scores]

    def matters(self, details: Sequence[tuple[str, str]], size: int = prompts.READS_CHARS) -> list[bool]:
        """A text that the model cannot hold is read in an excerpt, which is halved until it fits."""
        try:
            return self._matters([(prompts.excerpt(text, attribute, size), attribute) for text, attribute in details])
        except TooLong:
            if len(details) > 1:
                return [self.matters([detail])[0] for detail in details]
            if size <= _SHORTEST_EXCERPT:
                raise
            return self.matters(details, size // 2)

    def _matters(self, details: Sequence[tuple[str, str]]) -> list[bool]:
        return [chance >= RELEVANCE_THRESHOLD for chance in self._yes([prompts.relevance_alone(*d) for d in details])]

    def keep_names(self, texts: Sequence[Named]) -> list[bool]:
        return [self._keeps_names(*each) if self.reasons else each.matters for each in texts]

    def _keeps_names(self, text: str, masked: str, names: Sequence[str], matters: bool) -> bool:
        """Each question alone lets private names through, so two must agree. Most texts need only the first."""

        def passes(request: Request, least: float = _SURE_OF_A_NAME) -> bool:
            return self._yes([request])[0] >= least

        if len(names) > _MOST_NAMES:
            return False
        if all(passes(prompts.famous(text, name)) for name in names):
            return matters or passes(prompts.public(masked), _READS_AS_PUBLIC)
        return matters and all(passes(prompts.wordplay(text, name)) for name in names)

    def picks(self, exchanges: Sequence[tuple[str, str]]) -> list[bool]:
        return [True] * len(exchanges)

    def choose(self, pairs: Sequence[tuple[Question, str]]) -> list[int | None]:
        """The options are shown in two orders, so that a liking for one position cannot decide."""
        orders = [(order, order[::-1]) for order in (question.candidates for question, _ in pairs)]
        naming = prompts.naming if self.reasons else prompts.naming_alone
        asked = {
            (i, side): naming(question.question, reply, [question.options[at] for at in orders[i][side]])
            for i, (question, reply) in enumerate(pairs)
            for side in (0, 1)
        }
        letters = {text: LETTERS[: len(orders[i][0]) + len(prompts.NOBODY)] for (i, _), text in asked.items()}
        scored = self.model.score(list(letters), list(letters.values())) if letters else []
        scores = dict(zip(letters, scored, strict=True))
        chosen = []
        for i, (question, _) in enumerate(pairs):
            forward, backward = (softmax(scores[asked[i, side]]) for side in (0, 1))
            shares = (forward + np.append(backward[-3::-1], backward[-2:])) / 2
            places = [*question.candidates, question.unknown, None]
            chosen.append(places[int(shares.argmax())] if shares.max() >= _SURE_OF_A_CHOICE else None)
        return chosen

    def _yes(self, asked: Sequence[str | Request]) -> list[float]:
        return softmax(self.model.score(asked, [("Yes", "No")] * len(asked)), axis=1)[:, 0].tolist() if asked else []


def _by_shape(question: Question, flagged: bool) -> str:
    story = split_story(question)
    if not _ASKS.search(story.question) or _ASKS_FOR_HELP.search(_ASKS_AN_OPINION.sub("", story.question)):
        return "harmless"
    return "story" if story.context else "loaded" if flagged else "knowledge"
