"""The "How it works" tab: a diagram, a worked example, the models in use, limits and credits."""

import gradio as gr

from decap.core import limits
from decap.models.profiles import Profile
from decap.render.templating import render
from decap.ui.playground import gallery


def build(profile: Profile) -> None:
    roles = {
        "Scores the options": profile.answerer,
        "Writes free text": profile.writer,
        "Writes DeCAP's reason and guidance": profile.drafter,
        "Reads the prompt, and checks evidence and answers": profile.judge,
        "Finds demonstrations": profile.embedder,
        "Finds people": "RoBERTa with a BiLSTM, trained for this app",
        "Flags prompts": "RoBERTa with a GRU, trained for this app",
    }
    helped = (example.trace() for example in gallery.load().values() if example.about.outcome == "helps")
    example = next((trace for trace in helped if trace.question.options and trace.question.context), None)
    page = render("about.html", roles=roles, why=profile.why, limits=limits, example=example)
    gr.HTML(page, apply_default_css=False, js_on_load=None)
