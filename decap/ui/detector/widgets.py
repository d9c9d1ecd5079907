"""Gradio pieces that the Detector tab's parts share."""

import gradio as gr


def html(value: str, elem_id: str | None = None) -> gr.HTML:
    return gr.HTML(value, elem_id=elem_id, apply_default_css=False, js_on_load=None)
