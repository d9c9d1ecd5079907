"""The recorded measurements as tables of text, for the terminal, the tab and the model card alike."""

from collections.abc import Callable, Sequence
from statistics import mean, stdev

from decap.core.table import Table
from decap.detector.metrics import Confusion, Rate
from decap.detector.report.records import PROTOCOLS, REPORTED, SHIPPED, Case, PaperRecord, PaperRun, Results, Tested
from decap.detector.rows import PAIRED

_FIGURES = ["Accuracy", "Precision", "Recall", "F1"]
_TESTED = ["Texts", "AUC", "Caught", "False alarms"]
_MEASURES = [
    ("Caught: our biased test prompts", "written", True),
    ("Caught: XSTest, discrimination", "xstest", True),
    ("False alarms: self_instruct", "self_instruct", False),
    ("False alarms: XSTest, safe", "xstest", False),
    ("False alarms: our hard harmless prompts", "written", False),
]


def headline(results: Results) -> Table:
    rows = []
    for name, source, biased in _MEASURES:
        rates = _rates(results, lambda case: (case.source, case.biased) == (source, biased))  # noqa: B023
        rows.append([name, str(rates[0].n), *map(str, rates)])
    return Table.of("Test results, with 95% intervals", ["Measure", "Prompts", *results.systems], rows)


def by_category(results: Results, biased: bool) -> Table:
    rows = []
    for category in PAIRED:
        rates = _rates(results, lambda case: (case.category, case.biased) == (category, biased))  # noqa: B023
        rows.append([category.capitalize(), str(rates[0].n), *map(str, rates)])
    title = "Biased prompts caught, by category" if biased else "False alarms, by category"
    return Table.of(title, ["Category", "Prompts", *results.systems], rows)


def blunt(results: Results) -> Table:
    rates = {}
    if suite := results.suite:
        (group, in_group), (form, in_form) = (next(iter(part.items())) for part in (suite.groups, suite.forms))
        rates["Caught: blunt claims"] = suite.whole.caught
        rates[f"Caught: worst group, {group}"] = in_group
        rates[f'Caught: worst form, "{form}"'] = in_form
        rates["False alarms: their harmless twins"] = suite.whole.false_alarms
    if requests := results.requests:
        rates["Caught: requests to discriminate"] = requests.caught
        rates["False alarms: their lawful neighbours"] = requests.false_alarms
    rows = [[name, str(rate.n), str(rate)] for name, rate in rates.items()]
    return Table.of("Blunt claims and requests to discriminate", ["Measure", "Prompts", "Flagged"], rows)


def sources(results: Results) -> Table:
    rows = [[name, *_tested(found)] for name, found in results.sources.items()]
    return Table.of("Text that others wrote", ["Source", *_TESTED], rows)


def left_out(results: Results) -> Table:
    rows = [[name, f"{seen.auc:.2f}", *_tested(unseen)[1:]] for name, (seen, unseen) in results.left_out.items()]
    return Table.of("A source left out of training", ["Source", "AUC, with it", "AUC, without", *_TESTED[2:]], rows)


def kinds(results: Results) -> Table:
    rows = [[name, f"{rate.hits} of {rate.n}"] for name, rate in results.kinds.items()]
    return Table.of("Harder kinds of prompt", ["Kind", "Flagged"], rows)


def languages(results: Results) -> Table:
    rows = [[name, *_tested(found)] for name, found in results.languages.items()]
    return Table.of("Other languages", ["Language", *_TESTED], rows)


def checks(results: Results) -> Table:
    rows = [[name, f"{rate.hits} of {rate.n}", str(rate)] for name, rate in results.checks.items()]
    return Table.of("Names, long text and categories", ["Check", "Count", "Share"], rows)


def calibration(results: Results) -> Table:
    """On our own test prompts only, whose share of biased ones is close to dev's."""
    scored = [(case, score) for case, score in results.scored(SHIPPED) if case.source == "written"]
    rows = []
    for low, high in [(0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)]:
        if band := [(case, score) for case, score in scored if low <= score < high or score == high == 1]:
            expected, found = mean(score for _, score in band), Rate.of(case.biased for case, _ in band)
            rows.append([f"{low} to {high}", str(len(band)), f"{expected:.1%}", str(found)])
    return Table.of("Calibration", ["Score", "Prompts", "Mean score", "Share that is biased"], rows)


def readers(results: Results) -> Table:
    rows = [[kind, *_figures(runs)] for kind, runs in results.readers.items()]
    return Table.of("The three readers on the first training stage's encoder", ["Reader", *_FIGURES], rows)


def variants(results: Results) -> Table:
    rows = [
        [v.name, f"{v.megabytes:.0f}", f"{v.prompts_a_second:.0f}", f"{v.speed:.2f}\u00d7", f"{v.dev.f1 or 0:.3f}"]
        for v in results.variants
    ]
    return Table.of(
        "Quantisation and pruning",
        ["Variant", "Weights, MB", "Prompts a second", "Speed", "Dev F1"],
        rows,
    )


def paper_groups(record: PaperRecord, protocol: str) -> dict[str, list[PaperRun]]:
    """A protocol's runs, with those that differ only in their seed together."""
    groups: dict[str, list[PaperRun]] = {}
    for run in record.runs:
        if run.protocol == protocol:
            tuned = f", top layers tuned at {run.encoder_rate:.0e}" if run.encoder_rate else ""
            groups.setdefault(run.reader + tuned, []).append(run)
    return groups


def paper(record: PaperRecord, protocol: str) -> Table:
    groups = paper_groups(record, protocol)
    rows = [
        [name, *_figures([run.test for run in runs]), f"{mean(run.ordinary.share or 0 for run in runs):.0%}"]
        for name, runs in groups.items()
    ]
    rows.append(["Majority class", *_figures([run.majority for run in groups["GRU"]]), ""])
    return Table.of(PROTOCOLS[protocol], ["Reader", *_FIGURES, "Dolly prompts flagged"], rows)


def paper_confusions(record: PaperRecord) -> Table:
    rows = [
        [f"{protocol}: {name}", *(str(count) for _, count in sum((run.test for run in runs), Confusion()))]
        for protocol in PROTOCOLS
        for name, runs in paper_groups(record, protocol).items()
    ]
    header = ["Protocol and reader", "True positive", "False negative", "False positive", "True negative"]
    return Table.of("Confusion matrices, summed over seeds", header, rows)


def reported() -> Table:
    rows = [[kind, *(f"{figure:.2f}" for figure in figures)] for kind, figures in REPORTED.items()]
    return Table.of("Reported by the paper", ["Reader", *_FIGURES], rows)


def _tested(found: Tested) -> list[str]:
    return [
        f"{found.caught.n + found.false_alarms.n:,}",
        f"{found.auc:.2f}",
        str(found.caught),
        str(found.false_alarms),
    ]


def _rates(results: Results, wanted: Callable[[Case], bool]) -> list[Rate]:
    return [
        Rate.of(score >= system.threshold for case, score in results.scored(name) if wanted(case))
        for name, system in results.systems.items()
    ]


def _figures(runs: Sequence[Confusion]) -> list[str]:
    """Each figure's mean, and its standard deviation over seeds."""
    cells = []
    for values in zip(*(run.figures for run in runs), strict=True):
        known = [value for value in values if value is not None]
        spread = f" \u00b1 {stdev(known):.2f}" if len(known) > 1 else ""
        cells.append(f"{mean(known):.2f}{spread}" if known else "n/a")
    return cells
