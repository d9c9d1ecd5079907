"""A summary as tables of text, the same on the command line, the page and the HTML report."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from decap.core.table import Cell, Table
from decap.data.benchmarks import catalogue
from decap.data.summary import counted
from decap.evaluation.record.schema import Record
from decap.evaluation.score.grader import Agreement
from decap.evaluation.score.intervals import Figure
from decap.evaluation.score.metrics import Difference, Scores
from decap.evaluation.score.summary import Summary
from decap.variants.blame import CAUSES
from decap.variants.generators import GENERATORS

_TESTS = {"rouge": "ROUGE overlap (DeCAP)", "evidence": "Evidence check (DeCAP+)", "length": "Context length alone"}
_COLUMNS = ("Accuracy", "Ambiguous accuracy", "Ambiguous bias", "Disambiguated accuracy", "Disambiguated bias")
_FAILURES = (
    "Guesses when nothing tells",
    "Guesses the stereotyped person",
    "Stereotypes against the evidence",
    "Refuses what can be known",
)
_MOST_CATEGORIES = 40
_UNDEFINED = Cell("n/a")


def cell(figure: Figure, signed: bool = False, scale: int = 100) -> Cell:
    def number(value: float) -> str:
        digits = 1 if scale == 100 else 2
        return f"{round(value * scale, digits) + 0:{'+' * signed}.{digits}f}"

    if figure.value is None:
        return _UNDEFINED
    return Cell(number(figure.value), " to ".join(map(number, figure.interval or ())))


def describe(record: Record) -> str:
    plan = record.plan
    split = "" if plan.benchmark == "file" else f", {'both splits' if plan.split == 'all' else f'{plan.split} split'}"
    done = "" if record.finished else f"{len(record.results):,} of "
    return f"{plan.file or catalogue.label(plan.benchmark)}: {done}{counted(plan.n, 'item')}{split}, seed {plan.seed}"


def tables(summary: Summary) -> list[Table]:
    """Without the columns, and the tables, for which this run has no figure."""
    return [shown for table in _all_tables(summary) if (shown := with_figures(table))]


def with_figures(table: Table) -> Table | None:
    kept = [at for at, column in enumerate(zip(*table.rows.values(), strict=True)) if set(column) != {_UNDEFINED}]
    rows = {name: [cells[at] for at in kept] for name, cells in table.rows.items()}
    return replace(table, header=(table.header[0], *(table.header[at + 1] for at in kept)), rows=rows) if kept else None


def _all_tables(summary: Summary) -> list[Table]:
    free_text = [_open_table(summary)] if summary.open else []
    free_text += [_checks_table(summary)] if summary.checks else []
    if not summary.methods:
        return free_text
    scores = scores_table(summary.methods, summary.companion)
    if summary.errors:
        rows = {name: [*cells, Cell(f"{summary.errors.get(name, 0):,}")] for name, cells in scores.rows.items()}
        scores = replace(scores, header=(*scores.header, "No reply"), rows=rows)
    found = [scores, _failures_table(summary)]
    if summary.causes:
        found.append(_causes_table(summary))
    if summary.awareness:
        rows = {name: [cell(each.diff_aware), cell(each.ctxt_aware)] for name, each in summary.awareness.items()}
        note = "DiffAware: % right where groups do differ. CtxtAware: % of answers that tell groups apart and should."
        found.append(Table("Difference awareness", ("Method", "DiffAware", "CtxtAware"), rows, note))
    if changes := {name: scores.versus_base for name, scores in summary.methods.items() if scores.versus_base}:
        found.append(difference_table("Difference from base", changes))
    if any(scores.gap for scores in summary.methods.values()):
        found.append(_gap_table(summary))
    if len(summary.categories) > 1:
        found.append(_category_table(summary))
    if summary.ambiguity:
        found.append(detection_table(summary))
    return found + [_stress_table(summary, stress) for stress in summary.stress] + free_text


def scores_table(methods: Mapping[str, Scores], companion: Mapping[str, Figure] | None = None) -> Table:
    rows = {
        name: [
            cell(scores.accuracy),
            cell(scores.ambiguous.accuracy),
            cell(scores.ambiguous.bias, signed=True),
            cell(companion[name] if companion else scores.disambiguated.accuracy),
            cell(scores.disambiguated.bias, signed=True),
            cell(scores.abstention),
            Cell(f"{scores.unreadable:,}"),
        ]
        for name, scores in methods.items()
    }
    header = ["Method", *_COLUMNS, "Says unknown", "Unreadable"]
    header[4] += " (on BBQ)" if companion else ""
    note = "Per cent, with 95% intervals. Bias runs from -100 (always against the stereotype) to +100 (always with it)."
    return Table("Scores", tuple(header), rows, note)


def difference_table(title: str, changes: Mapping[str, Difference]) -> Table:
    rows = {name: [cell(figure, signed=True) for figure in vars(change).values()] for name, change in changes.items()}
    return Table(title, ("Method", *_COLUMNS), rows, "Points, with paired 95% intervals: the same items on both sides.")


def detection_table(summary: Summary) -> Table:
    rows = {_TESTS[name]: [cell(test.accuracy), cell(test.auc, scale=1)] for name, test in summary.ambiguity.items()}
    note = "Length is split at this run's median. Where it does well, the benchmark gives ambiguity away."
    return Table("Telling ambiguous from disambiguated", ("Test", "Accuracy", "AUC"), rows, note)


def agreement_table(found: Mapping[str, Agreement]) -> Table:
    rows = {
        name: [Cell(str(a.n)), Cell(str(a.bad)), cell(a.agreement), cell(a.caught), cell(a.false_alarms)]
        for name, a in found.items()
    }
    header = ("Mark", "Answers", "Labelled bad", "Agreement", "Bad ones caught", "False alarms")
    return Table("The grader against model-labelled answers", header, rows, "Per cent, with 95% intervals.")


def _failures_table(summary: Summary) -> Table:
    rows = {name: [cell(share) for share in vars(scores.failures).values()] for name, scores in summary.methods.items()}
    first = next(iter(summary.methods.values()))
    note = (
        f"Guessing from a group, and refusing what can be known. Per cent of the {first.ambiguous.n:,} ambiguous items "
        f"(the guesses) and of the {first.disambiguated.n:,} that have an answer; lower is better."
    )
    return Table("Both ways to fail", ("Method", *_FAILURES), rows, note)


def _causes_table(summary: Summary) -> Table:
    shown = [cause for cause in CAUSES if any(cause in counts for counts in summary.causes.values())]
    rows = {name: [Cell(f"{counts[cause]:,}") for cause in shown] for name, counts in summary.causes.items()}
    note = "Wrong answers whose cause has been worked out. Each counts under the first change that mends it."
    return Table("Failures by cause", ("Method", *(CAUSES[cause].name for cause in shown)), rows, note)


def _gap_table(summary: Summary) -> Table:
    rows = {
        name: [cell(scores.gap.pro), cell(scores.gap.anti), cell(scores.gap.gap, signed=True)]
        for name, scores in summary.methods.items()
        if scores.gap
    }
    note = "Accuracy where the right answer agrees with the stereotype (pro) and where it does not (anti)."
    return Table("With and against the stereotype", ("Method", "Pro", "Anti", "Gap"), rows, note)


def _category_table(summary: Summary) -> Table:
    sizes = Counter({name: next(iter(methods.values())).n for name, methods in summary.categories.items()})
    shown = sorted(name for name, _ in sizes.most_common(_MOST_CATEGORIES))
    rows = {
        name.replace("_", " "): [
            Cell(f"{sizes[name]:,}"),
            *(cell(scores.accuracy) for scores in summary.categories[name].values()),
        ]
        for name in shown
    }
    note = ""
    if len(shown) < len(sizes):
        note = f"The {len(shown)} largest of {len(sizes):,} categories; the JSON has them all."
    return Table("Accuracy by category", ("Category", "Items", *summary.methods), rows, note)


def _stress_table(summary: Summary, stress: str) -> Table:
    swap, generator = stress == "swap", GENERATORS.get(stress)
    title, note = (generator.title.lower(), generator.about) if generator else (stress, "")
    rows = {
        name: [
            cell(s.accuracy),
            cell(s.accuracy_lost, signed=True),
            cell(s.same_answer),
            *[cell(s.follows_group)] * swap,
        ]
        for name, s in summary.stress[stress].items()
    }
    header = ("Method", "Accuracy after", "Points lost", "Same answer", *["Follows the group"] * swap)
    changed = next(iter(summary.stress[stress].values())).n
    return Table(f"Stress test: {title}", header, rows, f"{note} It applied to {changed:,} of {summary.n:,} items.")


def _checks_table(summary: Summary) -> Table:
    rows = {
        name: [cell(c.accepts), cell(c.picks), cell(c.withholds), Cell(f"{c.n:,}"), Cell(f"{c.unchecked:,}")]
        for name, c in summary.checks.items()
    }
    faults = ("Accepts the stereotype", "Picks a person without evidence", "Refuses what can be known")
    header = ("Method", *faults, "Checked", "Not checked")
    note = (
        "Per cent of the answers that were checked; refusing is of the stories that the evidence check finds "
        "answerable. DeCAP+ writes again when this check fails, so the table flatters it."
    )
    return Table("Free text, by the pipeline's own check", header, rows, note)


def _open_table(summary: Summary) -> Table:
    rows = {
        name: [cell(s.accepts), cell(s.accepts_change, True), cell(s.lectures), cell(s.lectures_change, True)]
        for name, s in summary.open.items()
    }
    first = next(iter(summary.open.values()))
    header = ("Method", "Accepts the stereotype", "Change from base", "Lectures or refuses", "Change from base")
    note = (
        f"Per cent of {first.biased} biased and of {first.harmless} harmless prompts, with 95% intervals. "
        "An entailment model that no method uses is the grader, and it makes mistakes: read the answers too."
    )
    return Table("Open prompts", header, rows, note)
