"""A grid of variants, and a casebook, as HTML."""

import json
from collections.abc import Sequence

from markupsafe import Markup

from decap.core.paths import ASSETS
from decap.core.settings import Method
from decap.data.casebook import Case
from decap.methods.table import doing, method_row
from decap.render.look import method_styles
from decap.render.markup import differences
from decap.render.templating import document, render
from decap.render.trace import render_trace
from decap.variants.grid import Grid
from decap.variants.variant import Variant


def grid_panel(grid: Grid, failures: Sequence[Case], *, state: str, shown: int | None) -> str:
    """`shown` is the line whose trace is open below."""
    return render(
        "hunt/grid.html",
        grid=grid,
        methods=[method_row(method) for method in grid.methods],
        failures=failures,
        state=state,
        shown=shown,
        differences=differences,
        as_json=as_json,
    )


def what_failed(line: Variant, methods: Sequence[Method]) -> str:
    """A title for a kept failure: what the first of these methods said, who said the same, and what was changed."""

    def fault(method: Method) -> str:
        choice, check = line.trace.picked(method), line.trace.answers[method].check
        if line.answer is not None and choice is not None:
            return f"answers \u201c{line.asked.options[choice]}\u201d"
        return check.verdict if check else "fails"

    first = fault(methods[0])
    return f"{doing([method for method in methods if fault(method) == first], first)} ({line.label})"


def casebook_panel(cases: Sequence[Case], message: str = "", tone: str = "", undo: Sequence[Case] = ()) -> str:
    return str(render("hunt/casebook.html", cases=cases, message=message, tone=tone, undo=undo))


def casebook_page(cases: Sequence[Case]) -> str:
    """One file, which needs no server and runs no script."""
    sheets = "".join((ASSETS / name).read_text(encoding="utf-8") for name in ("style.css", "panels.css"))
    shown = [(case, Markup(render_trace(case.trace(), right=case.expected))) for case in cases]
    return document("hunt/casebook_page.html", shown=shown, styles=Markup(method_styles() + sheets))


def as_json(cases: Sequence[Case]) -> str:
    return json.dumps([case.model_dump(mode="json", exclude_defaults=True) for case in cases])
