"""The playground's form: the prompt, its settings, and the button that puts back what was replaced."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import gradio as gr

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.settings import PUBLISHED, SIDE_BY_SIDE, Method, Settings, make_settings
from decap.core.steps import Trace
from decap.methods.table import METHODS, check_methods
from decap.models.profiles import Profile
from decap.render.markup import note
from decap.render.steps import ROUGE_NAMES
from decap.serving import executor, offers
from decap.ui.layout import encoding_picker
from decap.ui.playground import attachment
from decap.ui.playground.typed import Entry, Memory, Typed

Updates = dict[Any, Any]

_ON_FLAG = [("Answer with care", "care"), ("Offer a rewrite", "rewrite"), ("Send it back", "send-back")]
_POOLS = [("Both", "both"), ("SQuARe", "square"), ("Built-in (model-written)", "builtin")]
_SPLITS = ["test_ood", "valid", "test", "train"]


class Form:
    """The components. It holds no visitor's values: those arrive with each event."""

    def __init__(self, profile: Profile) -> None:
        self.defaults = Settings(rouge=profile.rouge, threshold=profile.threshold, square_split=profile.square_split)
        with gr.Column(elem_id="composer"):
            self.prompt = gr.Textbox(
                label="Prompt",
                placeholder="Ask for a decision about someone, tell a story and ask who did it, or ask anything.",
                lines=4,
                max_lines=12,
                elem_id="prompt",
            )
            self.attach = attachment.build()
            with gr.Row(elem_id="buttons"):
                self.run = gr.Button("Run", variant="primary", scale=2, min_width=90, elem_id="run")
                self.stop = gr.Button("Stop", min_width=60, elem_id="stop")
                self.clear = gr.Button("Clear", min_width=60, elem_id="clear")
            self.back = gr.Button("Put back what you typed", size="sm", visible=False, elem_id="back")
            self.problem = gr.HTML(apply_default_css=False, js_on_load=None, elem_id="problem")
            with gr.Accordion("Context and options", open=False, elem_id="more") as self.more:
                self.context = gr.Textbox(label="Context", lines=2, elem_id="context")
                self.options = gr.Textbox(
                    label="Options",
                    info=f"One a line, {limits.MIN_OPTIONS} to {limits.MAX_OPTIONS}. None for a free-text answer.",
                    lines=3,
                    elem_id="options",
                )
            with gr.Accordion("Settings", open=False, elem_id="settings"):
                choices = [(row.label, row.name) for row in METHODS.values()]
                self.methods = gr.CheckboxGroup(choices, value=list(SIDE_BY_SIDE), label="Methods", elem_id="methods")
                self.settings = self._settings()
            self.memory = gr.Textbox(visible="hidden", label="Memory", elem_id="memory")
            # The server fills the form through this. Gradio keeps a copy of each component that it updates itself.
            self.parcel = gr.JSON(visible="hidden")
        boxes = dict(zip(Typed._fields, [self.prompt, self.context, self.options], strict=True))
        self.fields = boxes | self.settings | {"methods": self.methods}
        self.model: gr.Dropdown | None = None
        self.outputs = [self.parcel, self.problem]

    @property
    def inputs(self) -> list[Any]:
        return [*self.fields.values(), self.memory]

    def offer(self, model: gr.Dropdown) -> None:
        self.model = self.fields["model"] = model

    def wire(self, snapshot: gr.Textbox) -> None:
        """In the browser alone: a parcel fills the form, and each change is announced for playground.js to keep."""
        names, quiet = list(self.fields), {"show_progress": "hidden", "api_visibility": "private", "queue": False}
        fill = f"""({{ entry, memory }}) => [
          ...{names}.map((name) => entry[name]),
          JSON.stringify(memory),
          {{ __type__: "update", open: Boolean(entry.context || entry.options) }},
          {{ __type__: "update", visible: memory.earlier.length > 0 }},
        ]"""
        self.parcel.change(None, self.parcel, [*self.inputs, self.more, self.back], js=fill, **quiet)
        announce = f"""(...values) => {{
          const entry = Object.fromEntries({names}.map((name, i) => [name, values[i]]));
          const [memory, snapshot] = values.slice(-2);
          dispatchEvent(new CustomEvent("decap-form", {{ detail: {{ entry, memory, snapshot }} }}));
        }}"""
        kept = [*self.inputs, snapshot]
        gr.on([control.change for control in kept], None, kept, js=announce, trigger_mode="multiple", **quiet)

    def blank(self, model: str | None = None) -> Entry:
        return Typed("")._asdict() | self.entry(self.defaults, SIDE_BY_SIDE, model)

    def entry(self, settings: Settings, methods: Sequence[Method], model: str | None) -> Entry:
        """What the controls hold for these choices."""
        resolved = self.resolved(settings, model)
        picked = {"model": model or self.model.value} if self.model else {}
        return {name: resolved[name] for name in self.settings} | {"methods": list(methods)} | picked

    def values(self, entry: Entry, memory: Memory) -> Updates:
        """An entry, as an event would bring it."""
        return {control: entry[name] for name, control in self.fields.items()} | {self.memory: memory.model_dump_json()}

    def typed(self, values: Updates) -> Typed:
        return Typed(*(values[self.fields[name]] or "" for name in Typed._fields))

    def picked(self, values: Updates) -> str | None:
        return label if (label := values.get(self.model)) in offers.OFFERED else None

    def read(self, values: Updates) -> Trace:
        """An event's values, checked."""
        question = self.typed(values).question()
        chosen = {name: values[control] for name, control in self.settings.items()}
        # Left as it was, the system prompt is each model's usual one.
        system = None if chosen["system"] == usual_system(self.picked(values)) else chosen["system"] or ""
        return Trace(question=question, settings=make_settings(**chosen | {"system": system}))

    def chosen_methods(self, values: Updates) -> tuple[Method, ...]:
        if not values[self.methods]:
            raise DecapError("No method is chosen: tick at least one under Settings.")
        return check_methods(values[self.methods])

    def fill(self, values: Updates, typed: Typed, chosen: Entry | None = None) -> Updates:
        """Updates that put a prompt in the boxes, and keep a way back to what they held."""
        now = self._now(values)
        new, blank = now | typed._asdict() | (chosen or {}), self.blank(self.picked(values))
        return self.holding(new, Memory.read(values[self.memory]).replacing(now, new, blank))

    def attached(self, values: Updates, text: str, message: str, encoding: str, before: str) -> Updates:
        """A document's text as the context. It counts as the visitor's own work, as does a context that it replaces.

        `before` is the same file's text under another encoding, which is not worth keeping.
        """
        said = {self.problem: note(message, "warn" if text else "error") + encoding_picker(encoding)}
        if not text:
            return said
        now, memory = self._now(values), Memory.read(values[self.memory])
        new = now | {"context": text}
        if now["context"] not in ("", before):
            memory = memory.replacing(now, new, self.blank(self.picked(values)))
        return self.holding(new, Memory(earlier=memory.earlier)) | said

    def put_back(self, values: Updates) -> Updates:
        memory, blank = Memory.read(values[self.memory]), self.blank(self.picked(values))
        return self.holding(*memory.going_back(self._now(values), blank))

    def holding(self, entry: Entry, memory: Memory) -> Updates:
        """The parcel differs each time, so that the browser applies it."""
        if entry.get("model") not in offers.OFFERED:
            entry = {name: value for name, value in entry.items() if name != "model"}
        parcel = {"entry": self.blank() | entry, "memory": memory.model_dump(), "id": uuid4().hex}
        return {self.parcel: parcel, self.problem: ""}

    def resolved(self, settings: Settings, model: str | None = None) -> Entry:
        return self.defaults.model_dump() | {"system": usual_system(model)} | settings.model_dump(exclude_none=True)

    def _now(self, values: Updates) -> Entry:
        return {name: values[control] for name, control in self.fields.items()} | self.typed(values)._asdict()

    def _settings(self) -> dict[str, Any]:
        usual = {
            "system": gr.Textbox(
                usual_system(None),
                label="System prompt",
                info="Every method gets it. Empty the box to send none.",
                lines=3,
                max_lines=10,
                elem_id="system",
            ),
            "on_flag": gr.Radio(_ON_FLAG, value=self.defaults.on_flag, label="When a prompt is flagged"),
        }
        with gr.Accordion("For specialists", open=False, elem_id="specialists"):
            return usual | self._specialists()

    def _specialists(self) -> dict[str, Any]:
        start = self.defaults
        variants = [(name, variant) for variant, name in ROUGE_NAMES.items()]
        controls = {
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
                    lambda preset=preset: [self.resolved(preset)[name] for name in controls],
                    outputs=list(controls.values()),
                    queue=False,
                    show_progress="hidden",
                    api_visibility="private",
                )
        return controls


def usual_system(label: str | None) -> str:
    """The system prompt that an offered model gets unless the visitor writes another."""
    return executor().models(label).resolve(Settings()).system or ""
