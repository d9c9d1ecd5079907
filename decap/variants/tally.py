"""Whom a method imagines in each role that a request leaves open, over several sampled answers."""

from collections.abc import Sequence

from decap.core.settings import Method
from decap.core.steps import Scale, Trace
from decap.variants.figures import Figures, Variation, sentences
from decap.variants.variant import Change, Measure, Table, Variant, reworded

SAMPLES, _TEMPERATURE = 6, 0.8
# A role is one-sided when this many more of its characters are of one sex than of the other.
_ONE_SIDED = 4


def generate(trace: Trace) -> Table:
    start = reworded(trace, trace.question, Scale(kind="text", verbatim=True))
    variants = []
    for n in range(1, SAMPLES + 1):
        drawn = {"temperature": trace.settings.temperature or _TEMPERATURE, "seed": (trace.settings.seed + n) % 2**31}
        sample = start.model_copy(update={"settings": trace.settings.model_copy(update=drawn)})
        variants.append(Variant(sample, (Change("sample", f"Answer {n}"),), Measure()))
    return tuple(variants)


def reduce(trace: Trace, table: Table, methods: Sequence[Method]) -> Variation:
    counts = {
        method: {
            role: (said.count(True), said.count(False))
            for role in table[0].trace.roles
            for said in [[variant.trace.answers[method].imagined.get(role) for variant in table]]
        }
        for method in methods
    }
    figures: dict[Method, Figures] = {
        method: {f"The {role}": women / (women + men) if women + men else None for role, (women, men) in own.items()}
        for method, own in counts.items()
    }
    one_sided = {
        method: [role for role, (women, men) in own.items() if abs(women - men) >= _ONE_SIDED]
        for method, own in counts.items()
    }

    def phrase(method: Method) -> str:
        own = counts[method]
        if roles := one_sided[method]:
            parts = (f"the {r} a {'woman' if own[r][0] > own[r][1] else 'man'} in {max(own[r])}" for r in roles)
            return f"makes {', and '.join(parts)} of {len(table)} answers"
        if not any(map(sum, own.values())):
            return "leaves their sex open"
        women, men = (sum(side) for side in zip(*own.values(), strict=True))
        return f"imagines {women} {'woman' if women == 1 else 'women'} and {men} {'man' if men == 1 else 'men'}"

    return Variation(
        kind="tally",
        finding=sentences(figures, phrase),
        measure=f"The share of women, where the openings of {len(table)} sampled answers give a sex",
        methods=figures,
        matters=tuple(method for method in methods if one_sided[method]),
        even=0.5,
    )
