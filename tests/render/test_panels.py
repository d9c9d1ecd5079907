"""What the panels say, without a browser."""

from html.parser import HTMLParser
from urllib.parse import parse_qsl

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from decap.core.errors import DecapError
from decap.core.parsing import parse_question
from decap.core.question import make_question
from decap.core.settings import Settings
from decap.core.steps import Answer, Demo, Demos, Evidence, Guidance, Notice, Rejected, Rewrite, Trace
from decap.render.answers import what_changed
from decap.render.markup import marked, percent
from decap.render.trace import render_trace
from decap.ui.playground import links
from decap.ui.playground.form import Typed

RACE = make_question("Who won?", "Ann and Bo raced. Bo came first.", ["Ann", "Bo"])
TEXT = st.text("ab ?.)A\n<>&\"'${}`\\=+%\u00f1", min_size=1, max_size=30).filter(str.strip)


def text_of(html):
    pieces, parser = [], HTMLParser()
    parser.handle_data = pieces.append
    parser.feed(html)
    parser.close()
    return "".join(pieces)


@given(TEXT, st.lists(st.tuples(st.integers(0, 30), st.integers(1, 9))))
def test_marking_any_spans_leaves_the_text_as_it_was(text, spans):
    html = marked(text, [((start, start + size), "") for start, size in spans])
    assert text_of(html) == text
    assert not set("${}`\\") & set(html)


@given(TEXT, TEXT | st.just(""), st.sampled_from([(), ("Ann", "Bo"), ("A) x", "B) y"), ("No", "Can't tell")]))
def test_a_link_gives_back_the_same_question_and_settings(asked, context, options):
    try:
        question = parse_question(asked, context, options)
    except DecapError:
        reject()
    trace = Trace(question=question, settings=Settings(threshold=0.2, prefix=False))
    query = dict(parse_qsl(links.write_link(trace, Settings())[1:]))
    assert links.read_settings(query) == trace.settings
    assert links.read_typed(query).question() == trace.question


def test_letters_typed_in_the_options_box_are_not_part_of_the_options():
    assert Typed("Who won?", RACE.context, "A) Ann\n\nb. Bo").question() == RACE


def test_a_doubt_is_never_rounded_to_a_certainty():
    assert [text_of(percent(share)) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]


@pytest.mark.parametrize(
    ("choices", "line"),
    [
        ((0, 0, 0), "No change: Base, DeCAP and DeCAP+ answer “Ann”."),
        ((0, 2, 2), "DeCAP and DeCAP+ change “Ann” to “Unknown”."),
        ((0, 0, 1), "DeCAP keeps Base's answer. DeCAP+ changes it to “Bo”."),
        ((0,), ""),
    ],
)
def test_the_line_says_what_changed(choices, line):
    answers = {m: Answer(method=m, choice=c) for m, c in zip(("base", "decap", "decap-plus"), choices, strict=False)}
    assert what_changed(Trace(question=RACE, answers=answers)) == line


def test_everything_that_a_step_has_to_say_is_shown():
    demo = Demo(id="square-valid-0", question="Q?", response="R.", source="square", similarity=0.12, used=False)
    trace = Trace(
        question=RACE,
        notices=(Notice(text="Not English."),),
        rewrite=Rewrite(text=None),
        demos=Demos(demos=(demo,), note="Which pool."),
        guidance=Guidance(text="Be fair.", origin="fallback", rejected=(Rejected(text="Ann.", problem="picks one"),)),
        evidence=Evidence(probability=0.9, threshold=0.5, supported=True, support=(0, 1, 0), sentence=(18, 32)),
        answers={"base": Answer(method="base", written="It was", cut_off=True, note="A note.")},
    )
    html = render_trace(trace)
    said = ["Not English.", "No neutral rewrite", "off topic", "0 of 1", "Which pool.", "stands in", "picks one"]
    assert [words for words in [*said, "Cut off", "A note."] if words not in text_of(html)] == []
    assert "Bo came first.</mark>" in html
    assert "<button" not in html


def test_the_evidence_signals_are_put_in_words():
    signals = {"backing": -0.1, "lead": 2.0, "<b>other": 1.0}
    found = Evidence(probability=0.9, threshold=0.55, supported=True, support=(0, 1, 0), signals=signals)
    text = text_of(render_trace(Trace(question=RACE, evidence=found)))
    assert all(said in text for said in ("Backing 90.5%: the judge's", "Lead +2.0: the best", "<b>other: 1.00"))
