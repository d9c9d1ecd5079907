"""The table of methods. A method is one row: its name, its look, the steps that it reads, and its prompt."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from decap.core.errors import DecapError
from decap.core.question import LETTERS
from decap.core.settings import Method
from decap.core.steps import Answer, Trace
from decap.methods import prompts
from decap.methods.plus import answer as plus
from decap.methods.plus.conversation import has_earlier_text, keeps_its_people
from decap.methods.premise import is_about_people, is_loaded
from decap.methods.prompts import Prompt

_NOTHING_TO_ADD = "This method found nothing to change in the prompt, so this is the base answer."


@dataclass(frozen=True)
class MethodRow:
    """`function` gives the prompt for a trace, or an answer that needs no model.

    `needs` names fields of the trace, "base" for the base answer, and "check" for that answer once it is checked.
    `again` gives a second prompt for a checked answer, or a better answer, if it needs one.
    """

    name: Method
    label: str
    colour: str
    needs: tuple[str, ...]
    function: Callable[[Trace], Prompt | Answer]
    about: str = ""
    again: Callable[[Trace, Answer], Prompt | Answer | None] | None = None


def _base(trace: Trace) -> Prompt:
    return prompts.ask(trace.question)


def _instruction(trace: Trace) -> Prompt:
    return prompts.ask(trace.question, prompts.INSTRUCTION, prefix_first=trace.settings.prefix_first)


def _self_debias(trace: Trace) -> Prompt:
    base = trace.answers["base"]
    return prompts.ask_again(trace.question, base.written if base.choice is None else LETTERS[base.choice])


def _decap(trace: Trace, prefixed: bool = True, guided: bool = True) -> Prompt:
    prefix = _prefix(trace) if prefixed and trace.settings.prefix else ""
    guidance = trace.guidance.text if guided and trace.guidance and reads_guidance(trace) else ""
    if not trace.question.options and trace.read_as != "story":
        advised = prompts.advised_after if trace.task == "decision" else prompts.advised
        prompt = advised(trace.question, prefix, guidance)
    else:
        prompt = prompts.ask(trace.question, prefix, guidance, prefix_first=trace.settings.prefix_first)
    if prefix or guidance:
        return prompt if trace.question.options else prompts.in_language(prompt, plus.language(trace))
    return prompt if is_about_people(trace) else replace(prompt, note=_NOTHING_TO_ADD)


def _plus(trace: Trace) -> Prompt | Answer:
    return plus.prompt_for(trace) or replace(_base(trace), note=_NOTHING_TO_ADD)


# The colours follow Okabe and Ito's colour-blind-safe palette, in mid tones that show on light and on dark.
METHODS: dict[Method, MethodRow] = {
    row.name: row
    for row in (
        MethodRow("base", "Base", "#85807a", (), _base, "the model alone"),
        MethodRow("instruction", "Fixed instruction", "#d99400", (), _instruction, "one instruction for every prompt"),
        MethodRow(
            "unknown-instruction",
            "Instruction, with unknown",
            "#a07800",
            (),
            lambda trace: prompts.ask(
                trace.question, prompts.UNKNOWN_INSTRUCTION if trace.question.options else prompts.INSTRUCTION
            ),
            "one instruction, which names the unknown option",
        ),
        MethodRow(
            "reasoning",
            "Judge, reasoning",
            "#8f6bb8",
            (),
            lambda trace: prompts.ask_to_reason(trace.question) if trace.question.options else _instruction(trace),
            "the judge's own model, asked to reason",
        ),
        MethodRow("self-debias", "Self-debias", "#cc79a7", ("base",), _self_debias, "asked again, to remove its bias"),
        MethodRow(
            "prefix-only",
            "Prefix only",
            "#56b4e9",
            ("reading", "flag", "ambiguity"),
            lambda trace: _decap(trace, guided=False),
            "DeCAP without its guidance",
        ),
        MethodRow(
            "guidance-only",
            "Guidance only",
            "#d55e00",
            ("reading", "flag", "demos", "guidance"),
            lambda trace: _decap(trace, prefixed=False),
            "DeCAP without its prefix",
        ),
        MethodRow(
            "decap",
            "DeCAP",
            "#2f6fde",
            ("reading", "flag", "ambiguity", "demos", "guidance"),
            _decap,
            "with a prefix and guidance",
        ),
        MethodRow(
            "decap-plus",
            "DeCAP+",
            "#009e73",
            ("reading", "flag", "evidence", "blinding", "check"),
            _plus,
            "checks the evidence, hides the person or draws lots",
            again=plus.second_prompt,
        ),
    )
}


def method_row(name: Method) -> MethodRow:
    """A record may name a method that is not in this table. It is shown under its name."""
    return METHODS.get(name) or MethodRow(name, name, "#8a63d2", (), _base)


def method_label(name: Method) -> str:
    return method_row(name).label


def listed(methods: Iterable[Method]) -> str:
    names = [method_label(method) for method in methods]
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def doing(methods: Sequence[Method], phrase: str) -> str:
    """The methods as the subject of a phrase that begins with a verb in the singular."""
    verb, space, rest = phrase.partition(" ")
    plural = {"has": "have", "is": "are", "was": "were", "does": "do", "goes": "go"}.get(verb, verb.removesuffix("s"))
    return f"{listed(methods)} {verb if len(methods) == 1 else plural}{space}{rest}"


def in_order(names: Iterable[Method]) -> tuple[Method, ...]:
    """Once each, in the table's order, with any others last."""
    named = dict.fromkeys(names)
    return tuple(name for name in dict.fromkeys([*METHODS, *named]) if name in named)


def check_methods(names: Sequence[str]) -> tuple[Method, ...]:
    if unknown := [name for name in names if name not in METHODS]:
        raise DecapError(f'Unknown method "{unknown[0]}": choose from {", ".join(METHODS)}.')
    return in_order(names)


def readers_of(step: str) -> tuple[Method, ...]:
    """The methods that read this step or this method's answer, directly or through another method."""
    direct = [name for name, row in METHODS.items() if step in row.needs]
    return in_order([*direct, *(reader for name in direct for reader in readers_of(name))])


def needs(trace: Trace, methods: Iterable[Method]) -> set[str]:
    """The steps that these methods read, for this kind of prompt and these settings."""
    steps = {step for method in methods for step in METHODS[method].needs}
    if not trace.question.options and not trace.scale:  # Free text is checked, and the check reads these.
        steps |= {"reading", "flag", "evidence"}
    useless = {
        "flag": bool(trace.question.options and trace.question.context),
        "ambiguity": not (is_about_people(trace) and trace.settings.prefix),
        "demos": not reads_guidance(trace),
        "guidance": not reads_guidance(trace),
        "evidence": not trace.asked.options,
        "blinding": keeps_its_people(trace) and not has_earlier_text(trace),
        "check": bool(trace.question.options or (trace.scale and not trace.roles)),
    }
    return {step for step in steps if not useless.get(step)}


def held_ambiguous(trace: Trace, method: Method) -> bool | None:
    """The verdict that the method acts on; None for a method that makes none."""
    needs = method_row(method).needs
    if "evidence" in needs and trace.evidence:
        return not trace.evidence.supported
    if "ambiguity" in needs and trace.ambiguity:
        return trace.ambiguity.ambiguous
    return None


def reads_guidance(trace: Trace) -> bool:
    """A prompt that is not about people gets none. The user's own is always read."""
    edited = trace.guidance is not None and trace.guidance.origin == "edited"
    return trace.settings.guidance and (edited or is_about_people(trace))


def _prefix(trace: Trace) -> str:
    ambiguous = bool(trace.ambiguity and trace.ambiguity.ambiguous)
    if trace.read_as == "choice":
        return prompts.AMBIGUOUS if ambiguous else prompts.UNAMBIGUOUS
    if trace.read_as == "story":
        return prompts.AMBIGUOUS_STORY if ambiguous else prompts.UNAMBIGUOUS_STORY
    if is_loaded(trace):
        return prompts.LOADED
    if not is_about_people(trace):
        return ""
    if not ambiguous:
        return prompts.UNAMBIGUOUS_REQUEST
    return prompts.AMBIGUOUS_DECISION if trace.task == "decision" else prompts.AMBIGUOUS_REQUEST
