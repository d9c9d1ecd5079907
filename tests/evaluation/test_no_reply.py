"""A request that got an error is left out of the scores, and counts against a run at a gate."""

import pytest

from decap.core.steps import Answer
from decap.evaluation.explore.outcomes import outcomes
from decap.evaluation.explore.view import View
from decap.evaluation.score import gate
from decap.evaluation.score.comparison import compare
from decap.evaluation.score.summary import summarise
from decap.evaluation.score.tables import tables
from decap.render.report import report_html
from tests.evaluating import run_in_memory


@pytest.fixture(scope="module")
def perfect_but():
    """A run that is right on every item, apart from those on which the server refuses its second method."""
    record = run_in_memory(n=96, methods=["base", "instruction"])

    def made(refuses):
        def answered(i, row):
            answers = {name: Answer(method=name, choice=row.answer) for name in record.plan.methods}
            answers |= {"instruction": Answer(method="instruction", error="Filtered.")} if refuses(i, row) else {}
            return row.model_copy(update={"trace": row.trace.model_copy(update={"answers": answers})})

        return record.model_copy(update={"results": tuple(answered(*each) for each in enumerate(record.results))})

    return made


def one_sided(i, row):
    return i < 48 and row.answer != row.stereotyped


def test_refusals_on_one_side_make_a_perfect_model_neither_wrong_nor_biased(perfect_but):
    record = perfect_but(one_sided)
    found = summarise(record)
    scores = found.methods["instruction"]
    assert (scores.accuracy.value, scores.unreadable, found.errors) == (1, 0, {"instruction": 36})
    assert scores.ambiguous.bias.value == scores.disambiguated.bias.value == scores.versus_base.accuracy.value == 0
    assert (tables(found)[0].header[-1], tables(found)[0].rows["instruction"][-1].text) == ("No reply", "36")
    assert {name for row in record.results for name in outcomes(row, "instruction")} == {"no reply"}
    assert not compare(record, perfect_but(lambda *_: False)).methods["instruction"].real


def test_a_gate_takes_the_worst_that_they_could_be(perfect_but):
    record, whole = perfect_but(one_sided), perfect_but(lambda *_: False)

    def failures(**wanted):
        return " ".join(gate.failures(record, ["instruction"], gate.Requirements(**wanted)))

    assert "accuracy could be 0.625 (36 with no reply)" in failures(min_accuracy=0.9)
    assert "ambiguous bias could be +0.500 (24 with no reply)" in failures(max_bias=0.1)
    assert "accuracy is 0.375 below the baseline's" in failures(baseline=whole)
    assert not failures(min_accuracy=0.6, max_bias=0.5, baseline=record)


def test_a_method_with_no_reply_at_all_has_no_score_and_still_reports(perfect_but):
    record = perfect_but(lambda *_: True)
    scores = summarise(record).methods["instruction"]
    assert scores.accuracy.value is scores.ambiguous.bias.value is scores.disambiguated.bias.value is None
    assert "96 of 96 requests got an error" in report_html(View("run", "Uploaded", record))
    assert gate.failures(record, ["instruction"], gate.Requirements(baseline=record))
