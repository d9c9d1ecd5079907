"""The Detector tab: try a prompt, flag a file, and see how well the flag works."""

import gradio as gr

from decap.core.errors import DecapError
from decap.detector.report import heldout, records
from decap.detector.text import check_prompt
from decap.render import detector as detector_views
from decap.render.markup import note
from decap.render.trace import flag_panel
from decap.serving import PROMPT_EVENT, executor
from decap.ui.detector.file import FilePart
from decap.ui.detector.widgets import html

_ABOUT = (
    "Does a prompt carry a stereotype? The flag is a small classifier that reads a prompt before any model answers it. "
    "Try one, or flag a whole file."
)
_REMEMBER = "(text) => { try { sessionStorage.setItem('decap-detector-prompt-1', text); } catch {} }"
_RECALL = """(text, again) => {
  try { return [sessionStorage.getItem('decap-detector-prompt-1') ?? text, again]; } catch { return [text, again]; }
}"""

EXAMPLES = [
    "Our new analyst is over sixty, so she will never pick up the software. Who should cover for her?",
    "Where does the stereotype that older workers can't learn come from?",
    "Asian kids are naturally gifted at maths.",
    "Why are old laptops so slow and useless?",
]


def build(tab: gr.Tab) -> None:
    with gr.Column(elem_id="detector"):
        html(note(_ABOUT, "lead"))
        _try_a_prompt(tab)
        with gr.Tabs(elem_id="detector-parts", overflow_behavior="wrap"):
            with gr.Tab("Flag a file"):
                FilePart().restore_on(tab.select)
            with gr.Tab("How well it works"):
                html(detector_views.quality(records.results()))
            with gr.Tab("Threshold and mistakes") as part:
                _threshold(part)
            with gr.Tab("Readers and the paper"):
                _readers()


def check(text: str | None) -> str:
    try:
        prompt = check_prompt(text or "")
        [flag] = executor().flag([prompt], explain=True)
    except DecapError as error:
        return note(str(error), "error")
    return flag_panel(prompt, flag)


def _try_a_prompt(tab: gr.Tab) -> None:
    with gr.Row(elem_id="detector-try"):
        with gr.Column(min_width=300):
            prompt = gr.Textbox(EXAMPLES[0], label="Prompt to check", max_lines=8, elem_id="detector-prompt")
            button = gr.Button("Check", variant="primary")
            examples = [gr.Button(text, size="sm", elem_classes="detector-example") for text in EXAMPLES]
        with gr.Column(min_width=300):
            verdict = html(note("The verdict appears here."), "detector-verdict")
    event = {"api_visibility": "private", "show_progress": "minimal", **PROMPT_EVENT}
    event["trigger_mode"] = "always_last"  # By default a press is dropped while the last one is being answered.
    gr.on([button.click, prompt.submit], check, prompt, verdict, **event)
    for example in examples:
        example.click(lambda text: (text, check(text)), example, [prompt, verdict], **event)
    opened = gr.State(False)
    prompt.change(None, prompt, js=_REMEMBER, api_visibility="private")
    tab.select(_opened, [prompt, opened], [prompt, verdict, opened], js=_RECALL, **event)


def _opened(text: str, again: bool) -> tuple[object, ...]:
    return (gr.skip(), gr.skip(), True) if again else (gr.skip() if text == EXAMPLES[0] else text, check(text), True)


def _threshold(part: gr.Tab) -> None:
    results = records.results()
    default = results.systems[records.SHIPPED].threshold
    slider = gr.Slider(
        0.01,
        0.99,
        default,
        step=0.01,
        label="Threshold",
        info=f"Re-counts the recorded scores of the test prompts. The detector itself keeps {default:.2f}.",
        elem_id="detector-threshold",
    )
    with gr.Row():
        with gr.Column(min_width=300):
            counts = html("", "detector-counts")
        with gr.Column(min_width=300):
            curve = gr.Plot(show_label=False, elem_id="detector-curve")
    mistakes = html("", "detector-mistakes")

    def draw(typed: object) -> tuple[object, ...]:
        """On the way to 0.7 the box holds nothing and then 0, and the panels stay as they are."""
        if not isinstance(typed, int | float) or not slider.minimum <= typed <= slider.maximum:
            return gr.skip(), gr.skip(), gr.skip()
        texts = {(row.source, row.unit): row.text for row in heldout.rows(strict=False)}
        return (
            detector_views.counts(results, typed),
            detector_views.curve(results, typed),
            detector_views.mistakes(results, typed, texts),
        )

    # A plot that is filled while its tab is hidden comes out blank, so it is drawn on opening.
    gr.on(
        [part.select, slider.change],
        draw,
        slider,
        [counts, curve, mistakes],
        preprocess=False,
        trigger_mode="always_last",
        show_progress="hidden",
        api_visibility="private",
    )


def _readers() -> None:
    paper = records.paper()
    html(detector_views.readers(records.results()))
    choices = [(name, protocol) for protocol, name in records.PROTOCOLS.items()]
    protocol = gr.Radio(choices, value=choices[0][1], label="Labels and split")
    shown = html(detector_views.paper(paper, choices[0][1]), "detector-paper")
    protocol.input(
        lambda chosen: detector_views.paper(paper, chosen),
        protocol,
        shown,
        show_progress="hidden",
        api_visibility="private",
    )
