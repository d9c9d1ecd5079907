"""The picture of "Does it matter who they are?": a bar for each figure, with equal methods in one column."""

from collections.abc import Sequence

from markupsafe import Markup

from decap.core.settings import Method
from decap.methods.table import MethodRow, method_row
from decap.render.templating import render
from decap.variants.figures import Variation
from decap.variants.runner import is_done
from decap.variants.variant import Table


def picture(found: Variation | None, table: Table, methods: Sequence[Method]) -> Markup:
    if found is None:
        return Markup()
    columns: dict[tuple[str, ...], list[MethodRow]] = {}
    for method, figures in found.methods.items():
        columns.setdefault(tuple(map(found.shown, figures.values())), []).append(method_row(method))
    done = [variant for variant in table if is_done(variant, methods)]
    return render("trace/variation.html", found=found, columns=list(columns.values()), table=done, methods=methods)
