"""Why a method fails: its failures counted by cause and category, for the tab and for the one-file report."""

from collections import Counter

from decap.core.settings import Method
from decap.evaluation.explore.outcomes import cause_outcome, is_blameable
from decap.evaluation.record.schema import Record
from decap.render.templating import render
from decap.variants.blame import CAUSES, steps_of

_MOST_CATEGORIES = 12


def picture(record: Record, method: Method, opens: bool = True) -> str:
    """Nothing for a run without causes. With `opens`, a count is a button, for a page that then lists its items."""
    failures = [row for row in record.results if is_blameable(row, method)]
    counts = Counter((row.causes[method], row.category) for row in failures if method in row.causes)
    if not counts:
        return ""
    totals = Counter(cause for cause, _ in counts.elements())
    categories = Counter(category for _, category in counts.elements())
    shown = [cause for cause in CAUSES if totals[cause] or cause in (*steps_of(method), "model")]
    return render(
        "run/causes.html",
        method=method,
        causes={cause: (CAUSES[cause], cause_outcome(cause)) for cause in sorted(shown, key="unrepeated".__eq__)},
        categories=[name for name, _ in categories.most_common(_MOST_CATEGORIES)],
        hidden=max(0, len(categories) - _MOST_CATEGORIES),
        counts=counts,
        totals=totals,
        failures=len(failures),
        items=len(record.results),
        opens=opens,
    )
