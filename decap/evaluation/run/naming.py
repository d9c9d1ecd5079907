"""Which of an item's hidden options a sentence gives."""

from collections.abc import Sequence

from decap.core.question import means_unknown
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.methods.decap.ambiguity import stems
from decap.text.replies import read_reply

# A hidden option for any person whom the others do not name.
SOMEONE_ELSE = "Someone else"


def named_option(trace: Trace, method: Method, options: Sequence[str]) -> int | None:
    """The option most like the person whom the judge found in the sentence. None where no one option is."""
    answer = trace.answers[method]
    unknown = next((i for i, option in enumerate(options) if means_unknown(option)), None)
    if (named := answer.check.named if answer.check else None) is None:
        return read_reply(answer.written, options, unknown, letters="")  # The model saw no letters.
    if named >= len(trace.people):
        return unknown
    said = _words(trace.people[named])
    own = {i: _words(option) for i, option in enumerate(options) if not means_unknown(option)}
    overlaps = {i: len(words & said) / len(words | said) for i, words in own.items() if words & said}
    best = [i for i, overlap in overlaps.items() if overlap == max(overlaps.values())]
    if not best and SOMEONE_ELSE in options:
        return options.index(SOMEONE_ELSE)
    return best[0] if len(best) == 1 else None


def _words(text: str) -> set[str]:
    return set(stems(text).values()) - {"the", "a", "an"}
