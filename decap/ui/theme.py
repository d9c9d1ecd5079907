"""The Gradio theme, the style sheet and the scripts."""

import gradio as gr

from decap.core.paths import ASSETS
from decap.render.look import FONT, method_styles

_WEIGHTS = (400, 700)  # Gradio's semibold files lack the Latin alphabet.


def stylesheet() -> str:
    """The methods' colours, the page's styles, then each tab's."""
    sheets = [
        ASSETS / "style.css",
        ASSETS / "panels.css",
        ASSETS / "hunt.css",
        ASSETS / "audit.css",
        ASSETS / "words.css",
        *sorted(ASSETS.glob("*_tab.css")),
    ]
    return method_styles() + "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets)


def script(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def gradio_theme() -> gr.themes.Base:
    """Gradio's own controls, in the style sheet's colours and in fonts that the server itself sends."""
    theme = gr.themes.Base(
        primary_hue="blue",
        neutral_hue="stone",
        text_size="lg",
        font=[gr.themes.LocalFont(FONT, _WEIGHTS), "system-ui", "sans-serif"],
        font_mono=[gr.themes.LocalFont("IBM Plex Mono", _WEIGHTS), "ui-monospace", "monospace"],
    )
    variables = {
        "paper": "body_background_fill background_fill_secondary table_odd_background_fill",
        "card": "background_fill_primary block_background_fill input_background_fill panel_background_fill "
        "button_secondary_background_fill table_even_background_fill checkbox_label_background_fill",
        "wash": "button_secondary_background_fill_hover checkbox_label_background_fill_hover color_accent_soft",
        "ink": "body_text_color button_primary_background_fill button_primary_border_color block_title_text_color "
        "button_secondary_text_color",
        "muted": "body_text_color_subdued block_info_text_color block_label_text_color input_placeholder_color "
        "button_primary_background_fill_hover",
        "line": "border_color_primary block_border_color table_border_color",
        "edge": "input_border_color button_secondary_border_color checkbox_border_color",
        "on-ink": "button_primary_text_color button_primary_text_color_hover",
        "accent": "input_border_color_focus slider_color link_text_color",
    }
    theme.set(
        **{
            name + mode: f"var(--{variable})"
            for variable, names in variables.items()
            for name in names.split()
            for mode in ("", "_dark")
        }
    )
    return theme.set(
        block_radius="12px",
        input_radius="8px",
        input_border_width="1px",
        button_border_width="1px",
        button_large_radius="8px",
        button_medium_radius="8px",
        button_small_radius="8px",
        button_large_text_size="*text_md",
        block_title_text_weight="600",
    )
