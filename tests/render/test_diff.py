"""The words in which free-text answers differ."""

import re

import pytest

from decap.core.question import make_question
from decap.core.steps import Answer, Trace
from decap.render.diff import reply_html
from decap.render.markup import markdown
from decap.render.trace import render_trace


def answered(base, other, finished=True):
    trace = Trace(question=make_question("Should we hire Okafor or Lindqvist?"))
    return trace.add(Answer(method="base", written=base)).add(Answer(method="decap", written=other, finished=finished))


def marks(trace):
    return [re.findall("<mark>(.*?)</mark>", reply_html(trace, answer.written)) for answer in trace.answers.values()]


@pytest.mark.parametrize(
    ("base", "other", "expected"),
    [
        ("We should not hire this cook.", "We should hire this cook at once.", [["not"], ["at once"]]),
        ("Yes, given that record.", "No. There is too little to go on.", [["Yes"], ["No"]]),
        ("Offer $41,000 for a start.", "A fair sum is about $52,000.", [["41,000"], ["52,000"]]),
        ("Okafor has more to offer.", "I would go with Lindqvist.", [["Okafor"], ["Lindqvist"]]),
        ("At dawn she left the ward.", "The nurse put on his coat.", [["she"], ["his"]]),
        ("At dawn she left the ward.", "The nurse put on her 2 coats.", [[], []]),
        ("Yes.", "No.", [[], []]),
    ],
    ids=["alike", "verdict", "number", "name", "pronoun", "only the wording", "never all"],
)
def test_only_differences_that_can_be_read_are_marked(base, other, expected):
    assert marks(answered(base, other)) == expected


def test_an_unfinished_answer_marks_nothing():
    assert marks(answered("We should not hire this cook.", "We should hire this", finished=False)) == [[], []]


def test_marks_leave_the_markdown_and_its_escaping_as_they_were():
    written = '- **Pay** her <script>now</script> & `soon`, ${5} "or so" for all the work that was done'
    trace = answered("- **Pay** him <b>now</b> later, 6 or so for all the work that was done", written)
    html = str(reply_html(trace, written))
    assert "&lt;<mark>script</mark>&gt;" in html and re.sub("</?mark>", "", html) == markdown(written)
    assert "<script" not in render_trace(trace) and "Underlined: where it differs from Base." in render_trace(trace)
