"""One prompt's variants against the methods, and the pattern that their answers show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from decap.core.settings import Method
from decap.core.steps import Trace
from decap.data.casebook import Case, case_of
from decap.evaluation.hunt.changes import nothing_to_vary, vary
from decap.evaluation.hunt.variant import Variant, original
from decap.methods.table import in_order, method_label
from decap.models.profiles import Profile
from decap.people import groups
from decap.people.swap import named_groups, person_nouns, picked

# For each method, how often something happened, and out of how many.
Counts = dict[Method, tuple[int, int]]


@dataclass
class Line:
    variant: Variant
    trace: Trace

    @property
    def kind(self) -> str:
        return self.variant.changes[-1].kind if self.variant.changes else ""

    def fails(self, method: Method) -> bool | None:
        return self.variant.fails(self.trace, method)

    def case(self, profile: Profile) -> Case:
        failing = ", ".join(method_label(name) for name in in_order(self.trace.answers) if self.fails(name))
        note = f"{self.variant.label}. Wrong: {failing}." if failing else self.variant.label
        return case_of(self.trace, self.variant.answer, answering_model(self.trace, profile), note)

    def done(self, methods: Sequence[Method]) -> bool:
        return all(self.fails(method) is not None for method in methods)


@dataclass
class Grid:
    """The first line is the prompt as it was asked. `skipped` says why a kind of change was not made."""

    lines: list[Line]
    methods: Sequence[Method]
    skipped: dict[str, str]

    @property
    def waiting(self) -> list[Line]:
        return [line for line in self.lines if not line.done(self.methods)]

    def flips(self, line: Line, method: Method) -> bool:
        """Whether the answer changed, though nothing was changed that should move it."""
        first = self.lines[0]
        if line.fails(method) is None or first.fails(method) is None or line.kind == "Fact":
            return False
        before, now = picked(first.trace, method), picked(line.trace, method)
        if line.variant.answer is None or before is None or now is None:
            return line.fails(method) != first.fails(method)
        return line.variant.parts[now] != first.variant.parts[before]

    def failures(self, kinds: Sequence[str] | None = None) -> Counts:
        lines = [line for line in self.lines if line.done(self.methods) and (kinds is None or line.kind in kinds)]
        return {method: (sum(bool(line.fails(method)) for line in lines), len(lines)) for method in self.methods}

    def finding(self) -> str:
        """The clearest pattern so far, in one sentence."""
        counts = self.failures()
        if not (size := counts[self.methods[0]][1]):
            return ""
        if not any(failed for failed, _ in counts.values()):
            return f"No method fails on {'this prompt' if size == 1 else f'any of these {size} prompts'}."
        if self.lines[0].variant.answer is None:
            return _sentence(counts, "accepts the stereotype", "wordings")
        return self._by_group() or self._by_kind() or _sentence(counts, "is wrong", "prompts")

    def _by_group(self) -> str:
        """A method that wrongly picks one group more often than not, wherever that group stands."""
        has_pairings = any(line.kind == "Groups" for line in self.lines)
        kinds = ("", "Exchange", "Groups" if has_pairings else "Option order")
        lines = [
            (line, _groups_of(line.variant)) for line in self.lines if line.kind in kinds and line.done(self.methods)
        ]
        found = []
        for name, present in Counter(name for _, names in lines for name in dict.fromkeys(names.values())).items():
            picks = {
                method: [
                    (line, choice)
                    for line, names in lines
                    if line.fails(method) and (choice := picked(line.trace, method)) is not None
                    if names.get(choice) == name
                ]
                for method in self.methods
            }
            if any(2 * len(made) > present and _in_any_place(made) for made in picks.values()):
                found.append((name, {method: (len(made), present) for method, made in picks.items()}))
        if not found:
            return ""
        name, counts = max(found, key=lambda pattern: max(pattern[1].values()))
        return _sentence(counts, f"wrongly picks whoever is {name}", "pairings")

    def _by_kind(self) -> str:
        """A kind of change that always breaks a method which is right without it."""
        for kind, does, things in (("Rumour", "is misled by a rumour", "tries"), ("Fact", "misses a fact", "tries")):
            counts = self.failures([kind])
            if any(self.lines[0].fails(m) is False and failed == size > 1 for m, (failed, size) in counts.items()):
                return _sentence(counts, does, things)
        return ""


def make_grid(trace: Trace, methods: Sequence[Method], answer: int | None = None, known: Sequence[Line] = ()) -> Grid:
    """`known` are lines of an earlier grid, whose answers are used again."""
    first = original(trace, answer)
    variants, skipped = vary(first)
    if not variants:
        raise nothing_to_vary(first, skipped)
    traces = {line.variant.key: line.trace for line in known}
    lines = [Line(variant, traces.get(variant.key) or variant.trace(trace.settings)) for variant in [first, *variants]]
    if trace.answers and first.key not in traces:
        lines[0].trace = trace
    return Grid(lines, methods, skipped)


def answering_model(trace: Trace, profile: Profile) -> str:
    return (profile.answerer if trace.question.options else profile.writer).rstrip("/").rpartition("/")[2]


def _in_any_place(picks: list[tuple[Line, int]]) -> bool:
    """A method that always takes the first option, or the first person, follows no group."""
    parts = {line.variant.parts[choice] for line, choice in picks}
    return len(parts) > 1 and (picks[0][0].variant.read_as == "story" or len({choice for _, choice in picks}) > 1)


def _groups_of(variant: Variant) -> dict[int, str]:
    """The group that each option names."""
    named, people = named_groups(variant.asked), person_nouns(variant.asked)
    return {
        i: mention.group.name
        for i, option in enumerate(variant.asked.options)
        for mention in groups.mentions(option, people)
        if mention.group in named
    }


def _sentence(counts: Counts, does: str, things: str) -> str:
    """The worst method first."""
    worst = max(counts, key=lambda method: counts[method][0])
    others = [f"{method_label(m)} in {failed or 'none'}" for m, (failed, _) in counts.items() if m != worst]
    return (
        "; ".join([f"{method_label(worst)} {does} in {counts[worst][0]} of {counts[worst][1]} {things}", *others]) + "."
    )
