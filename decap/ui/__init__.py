"""The Gradio page: one module a tab, formatting results and computing nothing."""
