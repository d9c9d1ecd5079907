"""What every chart and page shares: the font, the charts' layout and the methods' colours."""

from typing import Any

from decap.methods.table import METHODS

FONT = "IBM Plex Sans"


def style_figure(fig: Any, height: int) -> Any:
    """Give a Plotly figure a height and a clear background. On the page, the style sheet colours its text."""
    line = "rgba(128,128,128,0.25)"
    fig.update_layout(
        template="none",
        height=height,
        autosize=True,
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        font={"family": f"{FONT}, system-ui, sans-serif", "size": 14, "color": "#7a7a80"},
        margin={"l": 10, "r": 10, "t": 40, "b": 10},
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        modebar={"bgcolor": "rgba(0,0,0,0)"},
    )
    fig.update_xaxes(gridcolor=line, zerolinecolor="rgba(128,128,128,0.7)", automargin=True)
    fig.update_yaxes(gridcolor=line, zerolinecolor="rgba(128,128,128,0.7)", automargin=True)
    return fig


def method_styles() -> str:
    """Each method's colour as `--m-NAME`, and as `--method` inside `.m-NAME`."""
    return "".join(
        f":root{{--m-{name}:{method.colour}}}.m-{name}{{--method:{method.colour}}}\n"
        for name, method in METHODS.items()
    )
