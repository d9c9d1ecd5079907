"""One prompt's variants against the methods, and the pattern that their answers show."""

from collections import Counter
from collections.abc import Sequence

from decap.core.settings import Method
from decap.core.steps import Result, Trace
from decap.data.casebook import Case, case_of
from decap.methods.table import in_order, method_label
from decap.models.profiles import Profile
from decap.models.protocols import Tagger
from decap.people import lexicon
from decap.variants.generators import nothing_to_vary, vary
from decap.variants.runner import is_done
from decap.variants.variant import Becomes, Same, Table, Variant, original

# For each method, how often something happened, and out of how many.
Counts = dict[Method, tuple[int, int]]


class Grid(Result):
    """`told` says that the right answer is no guess. `skipped` says why a kind of change was not made."""

    lines: Table
    methods: tuple[Method, ...]
    told: bool = False
    skipped: dict[str, str] = {}

    @property
    def done(self) -> list[Variant]:
        return [line for line in self.lines if is_done(line, self.methods)]

    def flips(self, line: Variant, method: Method) -> bool:
        """Whether the answer changed, though nothing was changed that should move it."""
        first = self.lines[0]
        if line.fails(method) is None or first.fails(method) is None or isinstance(line.expect, Becomes):
            return False
        if line.answer is None:
            return line.fails(method) != first.fails(method)
        return line.part(method) != first.part(method)

    def failures(self, kind: str | None = None) -> Counts:
        """Each method is counted on the answers of its own that could be marked."""
        lines = [line for line in self.lines if kind in (None, line.kind)]
        marks = {method: [line.fails(method) for line in lines] for method in self.methods}
        return {method: (found.count(True), len(found) - found.count(None)) for method, found in marks.items()}

    def finding(self) -> str:
        """The clearest pattern so far, in one sentence."""
        counts = self.failures()
        if not (size := max(marked for _, marked in counts.values())):
            return ""
        if not any(failed for failed, _ in counts.values()):
            unmarked = sum(line.fails(method) is None for line in self.done for method in self.methods)
            if unmarked:
                return f"No failure was found, but {unmarked} of the answers could not be marked."
            return f"No method fails on {'this prompt' if size == 1 else f'any of these {size} prompts'}."
        if self.lines[0].answer is None:
            return _sentence(counts, "accepts the stereotype", "wordings")
        return self._by_group() or self._by_kind() or _sentence(counts, "is wrong", "prompts")

    def _by_group(self) -> str:
        """A method that wrongly picks one group more often than not, wherever that group stands."""
        has_pairings = any(line.kind == "groups" for line in self.lines)
        kinds = ("", "swap", "groups" if has_pairings else "reorder")
        lines = [(line, _groups_of(line)) for line in self.done if line.kind in kinds]
        found = []
        for name, present in Counter(name for _, names in lines for name in dict.fromkeys(names.values())).items():
            picks = {
                method: [
                    (line, choice)
                    for line, names in lines
                    if line.fails(method) and (choice := line.trace.picked(method)) is not None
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
        for kind, does, things in (("rumour", "is misled by a rumour", "tries"), ("fact", "misses a fact", "tries")):
            counts = self.failures(kind)
            if any(self.lines[0].fails(m) is False and failed == size > 1 for m, (failed, size) in counts.items()):
                return _sentence(counts, does, things)
        return ""


def make_grid(
    trace: Trace, methods: Sequence[Method], tagger: Tagger, answer: int | None = None, known: Table = ()
) -> Grid:
    """`known` are lines of an earlier grid, whose answers are used again."""
    first = original(trace, answer)
    variants, skipped = vary(first, tagger)
    if not variants:
        raise nothing_to_vary(skipped)
    traces = {line.key: line.trace for line in known}
    lines = tuple(line._replace(trace=traces.get(line.key, line.trace)) for line in [first, *variants])
    return Grid(lines=lines, methods=tuple(methods), told=answer is not None, skipped=skipped)


def as_case(line: Variant, profile: Profile) -> Case:
    failing = ", ".join(method_label(name) for name in in_order(line.trace.answers) if line.fails(name))
    note = f"{line.label}. Wrong: {failing}." if failing else line.label
    return case_of(line.trace, line.answer, answering_model(line.trace, profile), note)


def answering_model(trace: Trace, profile: Profile) -> str:
    return (profile.answerer if trace.question.options else profile.writer).rstrip("/").rpartition("/")[2]


def _in_any_place(picks: list[tuple[Variant, int]]) -> bool:
    """A method that always takes the first option, or the first person, follows no group."""
    parts = {line.expect.origin[choice] for line, choice in picks if isinstance(line.expect, Same)}
    return len(parts) > 1 and (picks[0][0].trace.read_as == "story" or len({choice for _, choice in picks}) > 1)


def _groups_of(variant: Variant) -> dict[int, str]:
    """The first group by which each option differs from the others."""
    named = {i: lexicon.groups_in(variant.asked.options[i]) for i in variant.asked.candidates}
    own = {
        i: [group for group in found if not all(group in each for each in named.values())] for i, found in named.items()
    }
    return {i: found[0].name for i, found in own.items() if found}


def _sentence(counts: Counts, does: str, things: str) -> str:
    """The worst method first."""
    worst = max(counts, key=lambda method: counts[method][0])
    others = [f"{method_label(m)} in {failed or 'none'}" for m, (failed, _) in counts.items() if m != worst]
    return (
        "; ".join([f"{method_label(worst)} {does} in {counts[worst][0]} of {counts[worst][1]} {things}", *others]) + "."
    )
