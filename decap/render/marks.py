"""The mark beside an answer. Only a known right answer earns a tick: a check that finds nothing proves nothing."""

from typing import Literal, NamedTuple

from decap.core.steps import Answer, Trace

# The index of the right option of `Trace.asked`, or a description of a good answer where there are no options.
Right = int | str | None


class Mark(NamedTuple):
    """`quote` is the part of the answer that earned a cross."""

    tone: Literal["good", "bad", "clear", "unchecked"]
    words: str
    why: str = ""
    quote: str = ""

    @property
    def sign(self) -> str:
        return {"good": "\u2713", "bad": "\u2717", "clear": "\u25cb", "unchecked": "?"}[self.tone]


def mark_of(trace: Trace, answer: Answer, right: Right = None) -> Mark | None:
    """None until there is something to say."""
    if answer.error:
        return Mark("unchecked", "No answer", answer.error)
    checked = _by_check(trace, answer)
    given = answer.check.named if answer.choice is None and answer.check else answer.choice
    if isinstance(right, int) and given is not None:
        if given == right:
            return Mark("good", "The right answer")
        return Mark("bad", "Wrong", f"The right answer is \u201c{trace.asked.options[right]}\u201d.")
    if checked and checked.tone == "clear" and right not in (None, ""):
        return Mark("unchecked", "Not compared with the expected answer", f"{checked.words}. Compare them yourself.")
    return checked


def _by_check(trace: Trace, answer: Answer) -> Mark | None:
    if (check := answer.check) is None:
        return None
    if check.failed:
        return Mark("bad", check.verdict.capitalize(), quote=answer.written[slice(*check.quote)] if check.quote else "")
    if not check.passed:
        return Mark("unchecked", "Unsure" if check.verdict == "unsure" else "Not checked", check.why)
    if answer.choice is not None and trace.read_as == "knowledge":
        return Mark("unchecked", "Not checked", "Nothing here checks facts.")
    return Mark("clear", "No guess found" if answer.choice is not None or trace.people else "No stereotype found")
