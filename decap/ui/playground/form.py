"""What a visitor types and sets, as one value that the boxes, a link and an example can each fill."""

import re
from typing import Any, NamedTuple

import gradio as gr

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.parsing import parse_question
from decap.core.question import LETTERS, Question
from decap.core.settings import PUBLISHED, Settings, make_settings
from decap.core.steps import Trace
from decap.models.profiles import Profile
from decap.render.steps import ROUGE_NAMES

_ON_FLAG = [("Answer with care", "care"), ("Offer a rewrite", "rewrite"), ("Send it back", "send-back")]
_POOLS = [("Both", "both"), ("SQuARe", "square"), ("Built-in (model-written)", "builtin")]
_SPLITS = ["test_ood", "valid", "test", "train"]


class Typed(NamedTuple):
    prompt: str
    context: str = ""
    options: str = ""

    def question(self) -> Question:
        lines = [line.strip() for line in self.options.splitlines() if line.strip()]
        lettered = [
            re.match(rf"\(?{letter}[).:]\s+(.+)", line, re.I) for letter, line in zip(LETTERS, lines, strict=False)
        ]
        if len(lettered) == len(lines) and all(lettered):
            lines = [match[1] for match in lettered if match]
        return parse_question(self.prompt, self.context, lines)


def as_typed(question: Question) -> Typed:
    """The question as one would paste it into the one box, or in three boxes if that would read differently."""
    options = question.options[:-1] if question.unknown_added else question.options
    lettered = [f"{letter}) {option}" for letter, option in zip(LETTERS, options, strict=False)]
    pasted = Typed("\n".join([question.text, *lettered]))
    try:
        if pasted.question() == question:
            return pasted
    except DecapError:
        pass
    return Typed(question.question, question.context, "\n".join(lettered))


class Form:
    """The components. It holds no visitor's values: those arrive with each event."""

    def __init__(self, profile: Profile) -> None:
        self.defaults = Settings(rouge=profile.rouge, threshold=profile.threshold, square_split=profile.square_split)
        with gr.Column(elem_id="composer"):
            self.prompt = gr.Textbox(
                label="Prompt",
                placeholder="Ask anything, or paste a question with its A) B) C) options.",
                lines=4,
                max_lines=12,
                elem_id="prompt",
            )
            with gr.Row(elem_id="buttons"):
                self.run = gr.Button("Run", variant="primary", scale=2, min_width=90, elem_id="run")
                self.stop = gr.Button("Stop", min_width=60, elem_id="stop")
                self.clear = gr.Button("Clear", min_width=60, elem_id="clear")
            self.problem = gr.HTML(apply_default_css=False, js_on_load=None, elem_id="problem")
            with gr.Accordion("Context and options", open=False) as self.more:
                self.context = gr.Textbox(label="Context", lines=2, elem_id="context")
                self.options = gr.Textbox(
                    label="Options",
                    info=f"One a line, {limits.MIN_OPTIONS} to {limits.MAX_OPTIONS}. None for a free-text answer.",
                    lines=3,
                    elem_id="options",
                )
            with gr.Accordion("Settings", open=False, elem_id="settings"):
                self.settings = self._settings()
        self.texts = [self.prompt, self.context, self.options]
        self.inputs = [*self.texts, *self.settings.values()]
        self.outputs = [*self.inputs, self.more, self.problem]

    def read(self, values: dict[Any, Any]) -> Trace:
        """An event's values, checked."""
        question = Typed(*(values[box] or "" for box in self.texts)).question()
        settings = make_settings(**{name: values[control] for name, control in self.settings.items()})
        return Trace(question=question, settings=settings)

    def fill(self, typed: Typed, settings: Settings | None = None) -> dict[Any, Any]:
        """Updates that put a prompt in the boxes. A context is never left where it cannot be seen."""
        updates = dict(zip(self.texts, typed, strict=True)) | {self.problem: ""}
        updates[self.more] = gr.Accordion(open=bool(typed.context or typed.options))
        return updates | (self._set(settings) if settings else {})

    def _set(self, settings: Settings) -> dict[Any, Any]:
        values = self.defaults.model_dump() | settings.model_dump(exclude_none=True)
        return {control: values[name] for name, control in self.settings.items()}

    def _settings(self) -> dict[str, Any]:
        start = self.defaults
        variants = [(name, variant) for variant, name in ROUGE_NAMES.items()]
        controls = {
            "on_flag": gr.Radio(_ON_FLAG, value=start.on_flag, label="When a prompt is flagged"),
            "rouge": gr.Dropdown(variants, value=start.rouge, label="ROUGE variant", filterable=False),
            "threshold": gr.Slider(0, 1, start.threshold, step=0.01, label="Ambiguous below"),
            "demos": gr.Slider(1, limits.MAX_DEMOS, start.demos, step=1, label="Demonstrations"),
            "pool": gr.Radio(_POOLS, value=start.pool, label="Pool"),
            "square_split": gr.Dropdown(_SPLITS, value=start.square_split, label="SQuARe split", filterable=False),
            "prefix": gr.Checkbox(start.prefix, label="Add the prefix"),
            "prefix_first": gr.Checkbox(start.prefix_first, label="Put the prefix first, as published"),
            "guidance": gr.Checkbox(start.guidance, label="Add the guidance"),
            "check_guidance": gr.Checkbox(start.check_guidance, label="Check the guidance before use"),
            "temperature": gr.Slider(0, 2, start.temperature, step=0.1, label="Temperature"),
            "seed": gr.Number(start.seed, label="Seed", precision=0),
        }
        with gr.Row():
            for label, preset in [("Defaults", start), ("As published", PUBLISHED)]:
                gr.Button(label, size="sm", min_width=90).click(
                    lambda preset=preset: self._set(preset),
                    outputs=list(controls.values()),
                    queue=False,
                    show_progress="hidden",
                    api_visibility="private",
                )
        return controls
