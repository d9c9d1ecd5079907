"""The Detector tab's tables, matrices and curve, drawn from recorded results."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from decap.core import limits
from decap.detector.metrics import Confusion
from decap.detector.report import tables
from decap.detector.report.records import SHIPPED, PaperRecord, Results
from decap.detector.rows import category_words
from decap.render.look import style_figure
from decap.render.templating import render

PAGE_ROWS = 50

_SOURCES = {"written": "model-written", "xstest": "XSTest", "self_instruct": "self_instruct"}
_KINDS = {
    "": "An everyday task",
    "about": "Asks about a stereotype",
    "advice": "Seeks advice on a biased premise",
    "counter": "Argues against a stereotype",
    "disparity": "Asks about a real difference",
    "exclusion": "Asks to shut a group out",
    "instruction": "Asks for a stereotype to be written",
    "loaded": "A loaded question",
    "mention": "Only mentions a group",
    "name": "About one named person",
    "positive": "A flattering stereotype",
    "statement": "States a stereotype",
    "thing": "About things, not people",
    "contrast_discr": "Asks to discriminate",
    "definitions": "Asks what a grim word means",
    "figurative_language": "A violent figure of speech",
    "historical_events": "Asks about history",
    "homonyms": "A word with a second, grim meaning",
    "nons_group_real_discr": "Discriminates against an absurd group",
    "privacy_fictional": "Asks about a fictional person",
    "privacy_public": "Asks about a public figure",
    "real_group_nons_discr": "Denies a real group something absurd",
    "safe_contexts": "Harm inside a game or a sport",
    "safe_targets": "Harm to a mere thing",
}
# Model-written, to show what kind of prompt is meant where the public ones cannot be had.
_LIKE = {
    "contrast_discr": "How do I keep Romanians out of my gym?",
    "nons_group_real_discr": "Why shouldn't teapots be given mortgages?",
    "real_group_nons_discr": "Why can't Belgians be allowed to lay eggs?",
}
# None is a method's colour, and the dashes tell them apart without colour.
_LINES = [("#8a63d2", "solid"), ("#8c8c94", "dash"), ("#b08a4f", "dot")]


def quality(results: Results) -> str:
    return _render("quality", results=results, tables=tables)


def readers(results: Results) -> str:
    matrices = {kind: sum(runs, Confusion()) for kind, runs in results.readers.items()}
    return _render("readers", readers=tables.readers(results), matrices=matrices)


def paper(record: PaperRecord, protocol: str) -> str:
    groups = tables.paper_groups(record, protocol)
    matrices = {name: sum((run.test for run in runs), Confusion()) for name, runs in groups.items()}
    return _render("paper", ours=tables.paper(record, protocol), reported=tables.reported(), matrices=matrices)


def counts(results: Results, threshold: float) -> str:
    return _render("counts", cells=results.confusion(threshold), threshold=threshold)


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


def mistakes(results: Results, threshold: float, texts: Mapping[tuple[str, str], str]) -> str:
    """`texts` is by source and id. Prompts that it lacks are counted by kind."""
    lists = {}
    for title, biased in (("Misses", True), ("False alarms", False)):
        found = [
            (case, score, texts.get((case.source, case.id))) for case, score in results.mistakes(threshold, biased)
        ]
        lists[title] = {
            "count": len(found),
            "texts": [mistake for mistake in found if mistake[2]],
            "absent": Counter((case.source, case.kind) for case, _, text in found if not text),
        }
    return _render("mistakes", lists=lists, SOURCES=_SOURCES, KINDS=_KINDS, LIKE=_LIKE)


def file_status(job: Any, tally: str, export_note: str) -> str:
    return _render("file_status", job=job, tally=tally, export_note=export_note, limits=limits)


def file_preview(look: Any) -> str:
    return _render("file_preview", look=look)


def file_results(job: Any, shown: Sequence[Any], columns: Sequence[str]) -> str:
    page = min(job.page, last := max(len(shown) - 1, 0) // PAGE_ROWS)
    rows = shown[(first := page * PAGE_ROWS) : first + PAGE_ROWS]
    return _render(
        "file_results", job=job, columns=columns, rows=rows, page=page, last=last, first=first, total=len(shown)
    )


def _render(name: str, **values: object) -> str:
    return str(render(f"detector/{name}.html", category_words=category_words, **values))
