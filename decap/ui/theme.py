"""The look: one colour a method, the Gradio theme, the style sheet and the charts' layout."""

from typing import Any

import gradio as gr

from decap.paths import ASSETS
from decap.settings import Method

METHOD_NAMES: dict[Method, str] = {
    "base": "Base",
    "instruction": "Fixed instruction",
    "self-debias": "Self-debias",
    "prefix-only": "Prefix only",
    "guidance-only": "Guidance only",
    "decap": "DeCAP",
    "decap-plus": "DeCAP+",
}

# After Okabe and Ito's colour-blind-safe palette, in mid tones that show on light and on dark.
METHOD_COLOURS: dict[Method, str] = {
    "base": "#85807a",
    "instruction": "#d99400",
    "self-debias": "#cc79a7",
    "prefix-only": "#56b4e9",
    "guidance-only": "#d55e00",
    "decap": "#2f6fde",
    "decap-plus": "#009e73",
}

_FONT = "IBM Plex Sans"
_WEIGHTS = (400, 700)  # Gradio's semibold files lack the Latin alphabet.


def style_figure(fig: Any, height: int) -> Any:
    """Give a Plotly figure a height and a clear background. On the page, the style sheet colours its text."""
    line = "rgba(128,128,128,0.25)"
    fig.update_layout(
        template="none",
        height=height,
        autosize=True,
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        font={"family": f"{_FONT}, system-ui, sans-serif", "size": 14, "color": "#7a7a80"},
        margin={"l": 10, "r": 10, "t": 40, "b": 10},
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        modebar={"bgcolor": "rgba(0,0,0,0)"},
    )
    fig.update_xaxes(gridcolor=line, zerolinecolor="rgba(128,128,128,0.7)", automargin=True)
    fig.update_yaxes(gridcolor=line, zerolinecolor="rgba(128,128,128,0.7)", automargin=True)
    return fig


def stylesheet() -> str:
    """The methods' colours (`--m-NAME`, and `--method` inside `.m-NAME`), the page's styles, then each tab's."""
    colours = "".join(
        f":root{{--m-{method}:{colour}}}.m-{method}{{--method:{colour}}}\n" for method, colour in METHOD_COLOURS.items()
    )
    sheets = [ASSETS / "style.css", ASSETS / "panels.css", *sorted(ASSETS.glob("*_tab.css"))]
    return colours + "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets)


def gradio_theme() -> gr.themes.Base:
    """Gradio's own controls, in the style sheet's colours and in fonts that the server itself sends."""
    theme = gr.themes.Base(
        primary_hue="blue",
        neutral_hue="stone",
        text_size="lg",
        font=[gr.themes.LocalFont(_FONT, _WEIGHTS), "system-ui", "sans-serif"],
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
