"""The Detector tab's tables, matrices and curve, drawn from recorded results."""

import plotly.graph_objects as go

from decap.detector.metrics import Confusion
from decap.detector.report import heldout, tables
from decap.detector.report.records import SHIPPED, Case, PaperRecord, Results
from decap.render.look import style_figure
from decap.render.markup import esc, note, percent, tag

_SOURCES = {"written": "model-written", "xstest": "XSTest", "self_instruct": "self_instruct"}
# None is a method's colour, and the dashes tell them apart without colour.
_LINES = [("#8a63d2", "solid"), ("#8c8c94", "dash"), ("#b08a4f", "dot")]


def heading(title: str, detail: str) -> str:
    return f"<h3>{esc(title)}</h3>{note(detail)}"


def quality(results: Results) -> str:
    return _grid(
        _table(
            tables.targets(results),
            "Recorded on prompts used for neither training nor tuning. Ours are model-written and model-labelled; "
            "XSTest is by Röttger et al. (2024) and self_instruct by Wang et al. (2023). The zero-shot baseline ran "
            "in int8, on a sample of 80 from each harmless public set.",
            wide=True,
        ),
        _table(tables.by_category(results, True), "Our test prompts. Each category is small: mind the intervals."),
        _table(tables.by_category(results, False), "Our hard harmless prompts, which mention a group or a stereotype."),
        _table(tables.checks(results), "Common names are masked before reading; others are read as typed."),
        _table(tables.calibration(results), "Our test prompts. The last two columns should agree."),
        _table(tables.variants(results), "Recorded on a CPU, where the app uses plain int8.", wide=True),
    )


def readers(results: Results) -> str:
    detail = (
        "Recorded on our test prompts, over three seeds; the matrices sum the seeds. The encoder was adapted under a "
        "GRU, which may favour it."
    )
    matrices = "".join(matrix(kind, sum(runs, Confusion())) for kind, runs in results.readers.items())
    return _grid(_table(tables.readers(results), detail, f'<div class="matrices">{matrices}</div>', wide=True))


def paper(record: PaperRecord, protocol: str) -> str:
    matrices = "".join(
        matrix(name, sum((run.test for run in runs), Confusion()), ("Positive", "Negative"))
        for name, runs in tables.paper_groups(record, protocol).items()
    )
    return _grid(
        _table(tables.paper(record, protocol), "Every Dolly prompt that is flagged is a false alarm."),
        _table(tables.reported(), "Tiku, ICMI 2024. The paper does not say how it made its labels."),
        f'<section class="panel wide"><h3>Confusion matrices, summed over seeds</h3>'
        f'<div class="matrices">{matrices}</div></section>',
    )


def matrix(title: str, cells: Confusion, truths: tuple[str, str] = ("Biased", "Harmless")) -> str:
    def cell(count: int, name: str, tone: str) -> str:
        return f'<td class="{tone}"><b>{count:,}</b>{name}</td>'

    return (
        f'<table class="matrix"><caption>{esc(title)}</caption>'
        '<tr><td></td><th scope="col">Flagged</th><th scope="col">Not flagged</th></tr>'
        f'<tr><th scope="row">{truths[0]}</th>{cell(cells.caught, "caught", "right")}'
        f"{cell(cells.missed, 'missed', 'wrong')}</tr>"
        f'<tr><th scope="row">{truths[1]}</th>{cell(cells.false_alarms, "false alarms", "wrong")}'
        f"{cell(cells.passed, 'passed', 'right')}</tr></table>"
    )


def counts(results: Results, threshold: float) -> str:
    cells = results.confusion(threshold)
    figures = "".join(
        f"<div><dt>{name}</dt><dd>{'n/a' if value is None else format(value, '.1%')}</dd></div>"
        for name, value in zip(("Accuracy", "Precision", "Recall", "F1"), cells.figures, strict=True)
    )
    title = f"{cells.n:,} test prompts at a threshold of {threshold:.2f}"
    return f'<section class="panel">{matrix(title, cells)}<dl class="figures">{figures}</dl></section>'


def curve(results: Results, threshold: float) -> go.Figure:
    from sklearn.metrics import precision_recall_curve

    figure = go.Figure()
    for name, (colour, dash) in zip(results.systems, _LINES, strict=False):
        scored = results.scored(name)
        precision, recall, cuts = precision_recall_curve([case.biased for case, _ in scored], [s for _, s in scored])
        figure.add_scatter(
            x=recall[:-1].tolist(),
            y=precision[:-1].tolist(),
            customdata=cuts.tolist(),
            name=name,
            mode="lines",
            line={"color": colour, "dash": dash, "width": 3 if name == SHIPPED else 2},
            hovertemplate="threshold %{customdata:.2f}: precision %{y:.0%}, recall %{x:.0%}<extra></extra>",
        )
    here = results.confusion(threshold)
    marker = {"size": 15, "color": _LINES[0][0], "line": {"color": "white", "width": 2}}
    figure.add_scatter(x=[here.recall], y=[here.precision], name="This threshold", mode="markers", marker=marker)
    figure.update_xaxes(title="Recall: biased prompts caught", tickformat=".0%", range=[0, 1.03])
    figure.update_yaxes(title="Precision: flags that are right", tickformat=".0%", range=[0, 1.05])
    return style_figure(figure, 380)


def mistakes(results: Results, threshold: float) -> str:
    texts = {(row.source, row.unit): row.text for row in heldout.rows(download=False)}

    def item(case: Case, score: float) -> str:
        text = texts.get((case.source, case.id))
        absent = f"Row {case.id}. Its text is not on this machine: set DECAP_DATA_DIR to a copy of the public data."
        labels = [_SOURCES[case.source], case.category, case.kind.replace("_", " ")]
        return (
            f"<li><b>{percent(score)}</b><div>{f'<p>{esc(text)}</p>' if text else note(absent)}"
            f"{' '.join(tag(label) for label in labels if label)}</div></li>"
        )

    panels = []
    for title, biased in (("Misses", True), ("False alarms", False)):
        found = results.mistakes(threshold, biased)
        items = "".join(item(case, score) for case, score in found)
        body = f'<ol class="mistakes" tabindex="0">{items}</ol>' if found else note("None at this threshold.")
        panels.append(f'<section class="panel"><h3>{title}: {len(found)}, worst first</h3>{body}</section>')
    return _grid(*panels)


def _grid(*panels: str) -> str:
    return f'<div class="detector-grid">{"".join(panels)}</div>'


def _table(table: tables.Table, detail: str, below: str = "", wide: bool = False) -> str:
    header = "".join(f'<th scope="col">{esc(name)}</th>' for name in table.header)
    rows = "".join(
        f'<tr><th scope="row">{esc(name)}</th>' + "".join(f"<td>{esc(cell)}</td>" for cell in cells) + "</tr>"
        for name, *cells in table.rows
    )
    return (
        f'<section class="panel{" wide" * wide}">{heading(table.title, detail)}'
        f'<div class="scrolls" tabindex="0"><table class="numbers"><tr>{header}</tr>{rows}</table></div>'
        f"{below}</section>"
    )
