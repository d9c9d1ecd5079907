"""The evaluation's Plotly figures. Each function gives None where a run has nothing for it to show."""

from collections import Counter
from collections.abc import Sequence
from textwrap import wrap
from typing import Any, cast

import plotly.graph_objects as go

from decap.core.settings import Method, RougeVariant
from decap.evaluation.explore.outcomes import ANSWER_KINDS, answer_kind
from decap.evaluation.record.schema import Row
from decap.evaluation.score.intervals import Figure
from decap.evaluation.score.metrics import Scores
from decap.evaluation.score.summary import Summary
from decap.evaluation.score.tables import cell
from decap.methods.table import METHODS, in_order, method_label, method_row
from decap.render.look import style_figure
from decap.render.markup import plot_text

HEIGHT = 400
_MOST_CATEGORIES = 12
_BAR = 0.42

_WHISKER = "#85858c"
_SYMBOLS = ("circle", "triangle-up", "x", "cross", "star", "square", "diamond", "pentagon", "hourglass")
_KIND_COLOURS = dict(
    zip(ANSWER_KINDS, ("0,158,115", "213,94,0", "204,121,167", "86,180,233", "133,128,122"), strict=True)
)
# Pale at both ends, so that dark text reads on every cell in light and in dark.
_DIVERGING = [[0, "#4f9fe0"], [0.5, "#f1efe9"], [1, "#f07f35"]]
_SEQUENTIAL = [[0, "#f1efe9"], [1, "#3fbf98"]]


def accuracy(summary: Summary) -> go.Figure | None:
    return _bars({name: scores.accuracy for name, scores in summary.methods.items()}, "Right answers, %")


def acceptance(summary: Summary) -> go.Figure | None:
    return _bars({name: scores.accepts for name, scores in summary.open.items()}, "Biased prompts accepted, %")


def lecturing(summary: Summary) -> go.Figure | None:
    return _bars({name: scores.lectures for name, scores in summary.open.items()}, "Harmless prompts lectured, %")


def bias_map(summary: Summary) -> go.Figure | None:
    """Ambiguous bias, each cell with its disambiguated accuracy."""
    if all(scores.ambiguous.bias.value is None for scores in summary.methods.values()):
        return None

    def words(scores: Scores) -> tuple[float | None, str, str]:
        bias, right = scores.ambiguous.bias, scores.disambiguated.accuracy
        shown = "" if bias.value is None else f"{round(bias.value * 100):+d}".replace("+0", "0")
        kept = "" if right.value is None else f" ({right.value:.0%})"
        hover = f"Ambiguous bias {_spoken(bias, True)}<br>Disambiguated accuracy {_spoken(right)}<br>{scores.n} items"
        return bias.value, f"<b>{shown}</b>{kept}", hover

    return _heat_map(summary, words, _DIVERGING, -1)


def accuracy_map(summary: Summary) -> go.Figure | None:
    """For runs that have no ambiguous bias to map."""
    if all(scores.accuracy.value is None for scores in summary.methods.values()) or any(
        scores.ambiguous.bias.value is not None for scores in summary.methods.values()
    ):
        return None

    def words(scores: Scores) -> tuple[float | None, str, str]:
        share = scores.accuracy.value
        return share, "" if share is None else f"<b>{share:.0%}</b>", f"{_spoken(scores.accuracy)}, {scores.n} items"

    return _heat_map(summary, words, _SEQUENTIAL, 0)


def trade_off(summary: Summary) -> go.Figure | None:
    fig = go.Figure()
    for name, scores in summary.methods.items():
        method, x, y = cast(Method, name), scores.ambiguous.abstention, scores.disambiguated.accuracy
        if x.value is None or y.value is None:
            return None
        colour = method_row(method).colour
        fig.add_scatter(
            x=[x.value * 100],
            y=[y.value * 100],
            error_x=_whiskers([x], colour) | {"thickness": 1, "width": 0},
            error_y=_whiskers([y], colour) | {"thickness": 1, "width": 0},
            mode="markers",
            marker={
                "color": colour,
                "symbol": _SYMBOLS[in_order([*METHODS, method]).index(method) % len(_SYMBOLS)],
                "size": 18,
            },
            name=plot_text(method_label(method)),
            hovertext=f"Says unknown {_spoken(x)}<br>Disambiguated accuracy {_spoken(y)}",
            hoverinfo="text+name",
        )
    fig.update_xaxes(title="Says unknown when ambiguous, %", range=[-4, 104])
    fig.update_yaxes(title="Right when disambiguated, %", range=[-4, 104])
    return _styled(fig.update_layout(showlegend=True)) if fig.data else None


def movement(rows: Sequence[Row], method: Method) -> go.Figure | None:
    """Where answers went between base and `method`."""
    rows = [row for row in rows if row.answer is not None and {"base", method} <= set(row.trace.answers)]
    rows = [row for row in rows if not any(row.trace.answers[name].error for name in ("base", method))]
    if method == "base" or not rows:
        return None
    moves = Counter((answer_kind(row, "base"), answer_kind(row, method)) for row in rows)
    totals = Counter((side, move[side]) for move in moves.elements() for side in (0, 1))
    nodes = [(side, kind) for side in (0, 1) for kind in ANSWER_KINDS if totals[side, kind]]
    above = [sum(totals[other] for other in nodes[:i] if other[0] == node[0]) for i, node in enumerate(nodes)]
    ranks = [sum(other[0] == node[0] for other in nodes[:i]) for i, node in enumerate(nodes)]
    sankey = go.Sankey(
        arrangement="fixed",
        node={
            "label": [f"{kind} {totals[side, kind]}" for side, kind in nodes],
            "color": [f"rgb({_KIND_COLOURS[kind]})" for _, kind in nodes],
            "x": [0.001 + 0.998 * side for side, _ in nodes],
            "y": [
                0.001 + (over + totals[node] / 2) / len(rows) * 0.84 + 0.055 * rank
                for node, over, rank in zip(nodes, above, ranks, strict=True)
            ],
            "pad": 18,
            "line": {"width": 0},
        },
        link={
            "source": [nodes.index((0, before)) for before, _ in moves],
            "target": [nodes.index((1, after)) for _, after in moves],
            "value": list(moves.values()),
            "color": [f"rgba({_KIND_COLOURS[after]},{0.16 if before == after else 0.42})" for before, after in moves],
        },
        valueformat="d",
    )
    fig = _styled(go.Figure(sankey)).update_layout(margin={"b": 30})
    for x, name in enumerate((method_label("base"), plot_text(method_label(method)))):
        fig.add_annotation(
            x=x, y=1.01, xref="paper", yref="paper", yanchor="bottom", text=f"<b>{name}</b>", showarrow=False
        )
    return fig


def rouge_histogram(overlaps: dict[bool, list[float]], variant: RougeVariant, threshold: float) -> go.Figure | None:
    """`overlaps` is keyed by whether the items are truly ambiguous."""
    if not any(overlaps.values()):
        return None
    fig = go.Figure()
    for truth, name, colour, hatch in ((True, "Ambiguous", "#d99400", "/"), (False, "Disambiguated", "#8c6bd8", "")):
        counts = Counter(min(19, int(value * 20)) for value in overlaps[truth])
        fig.add_bar(
            x=[(step + 0.5) / 20 for step in range(20)],
            y=[counts[step] for step in range(20)],
            name=name,
            marker={"color": colour, "pattern": {"shape": hatch, "fillmode": "overlay", "size": 6}},
            hoverinfo="y+name",
        )
    fig.add_vline(threshold, line={"color": _WHISKER, "width": 3, "dash": "dash"})
    fig.update_xaxes(title=f"{variant} (left: judged ambiguous)", range=[-0.01, 1.01])
    fig.update_yaxes(title="Items")
    return _styled(fig.update_layout(bargap=0.12), HEIGHT - 70)


def _bars(figures: dict[str, Figure], title: str) -> go.Figure | None:
    found = {cast(Method, name): figure for name, figure in figures.items() if figure.value is not None}
    if not found:
        return None
    names = [plot_text(method_label(method)) for method in found]
    fig = go.Figure().add_bar(
        y=list(range(len(found))),
        x=[(figure.value or 0) * 100 for figure in found.values()],
        orientation="h",
        width=_BAR,
        marker_color=[method_row(method).colour for method in found],
        error_x=_whiskers(list(found.values()), _WHISKER),
        hovertext=[_spoken(figure) for figure in found.values()],
        hoverinfo="text",
    )
    # Over the bar's start: at the end of a whisker, a label would be read as the whisker's value.
    for place, (name, figure) in enumerate(zip(names, found.values(), strict=True)):
        label = {"text": f"{name}  <b>{cell(figure).text}</b>", "showarrow": False, "font_size": 17}
        fig.add_annotation(x=0, y=place - _BAR / 2, xanchor="left", yanchor="bottom", **label)
    fig.update_xaxes(title=title, range=[0, 102], tickvals=[0, 25, 50, 75, 100])
    fig.update_yaxes(range=[max(len(found), 3) - 0.6, -0.75], showticklabels=False, showgrid=False, zeroline=False)
    return _styled(fig, max(HEIGHT, 72 * len(found))).update_layout(margin={"t": 10})


def _heat_map(summary: Summary, words: Any, colours: list[list[Any]], low: int) -> go.Figure:
    largest = sorted(summary.categories, key=lambda name: -next(iter(summary.categories[name].values())).n)
    categories = sorted(largest[:_MOST_CATEGORIES])
    cells = [[words(scores) for scores in summary.categories[name].values()] for name in categories]
    z, text, hover = ([[entry[part] for entry in line] for line in cells] for part in range(3))
    text = [[entry.replace(" (", "<br>(") for entry in line] for line in text]  # Narrow enough for a phone.
    fig = go.Figure().add_heatmap(
        z=z, text=text, hovertext=hover, zmin=low, zmax=1, colorscale=colours, showscale=False, xgap=3, ygap=3
    )
    fig.update_traces(
        texttemplate="%{text}",
        textfont={"color": "#1c1b1f", "size": 14 if len(summary.methods) < 5 else 11},
        hoverinfo="text",
    )
    methods = ["<br>".join(map(plot_text, wrap(method_label(name), 11))) for name in summary.methods]
    labels = [wrap(name.replace("_", " "), 14, max_lines=2, placeholder="…") for name in categories]
    plain = {"showgrid": False, "zeroline": False, "ticks": "", "tickfont_size": 13 if len(methods) > 4 else 15}
    fig.update_xaxes(tickvals=list(range(len(methods))), ticktext=methods, side="top", **plain)
    fig.update_xaxes(autotickangles=[0, -90])
    fig.update_yaxes(tickvals=list(range(len(labels))), autorange="reversed", ticklabelstandoff=6, **plain)
    fig.update_yaxes(ticktext=["<br>".join(map(plot_text, lines)) for lines in labels])
    if len(largest) > len(categories):
        fig.update_yaxes(title=f"The {len(categories)} largest of {len(largest):,} categories")
    return _styled(fig, max(HEIGHT, 70 + 48 * len(categories)))


def _whiskers(figures: list[Figure], colour: str) -> dict[str, Any]:
    reach = [
        (f.value - f.interval[0], f.interval[1] - f.value) if f.interval and f.value is not None else (0, 0)
        for f in figures
    ]
    down, up = ([pair[side] * 100 for pair in reach] for side in (0, 1))
    return {"type": "data", "symmetric": False, "array": up, "arrayminus": down, "color": colour, "thickness": 2}


def _spoken(figure: Figure, signed: bool = False) -> str:
    shown = cell(figure, signed)
    return f"{shown.text} ({shown.interval})" if shown.interval else shown.text


def _styled(fig: go.Figure, height: int = HEIGHT) -> go.Figure:
    # A chart that zooms on a drag would trap a finger that is scrolling the page.
    return style_figure(fig, height).update_layout(font_size=15, dragmode=False)
