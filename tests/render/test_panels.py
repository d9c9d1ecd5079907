"""What the panels say, without a browser."""

import re
from html.parser import HTMLParser
from urllib.parse import parse_qsl

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from decap.core.errors import DecapError
from decap.core.question import Question, make_question
from decap.core.settings import Settings
from decap.core.steps import (
    Ambiguity,
    Answer,
    Check,
    Demo,
    Demos,
    Evidence,
    Flag,
    Guidance,
    Influence,
    Notice,
    Part,
    Phrase,
    Reading,
    Rejected,
    Result,
    Rewrite,
    Trace,
)
from decap.methods.premise import is_loaded
from decap.pipeline.edits import with_reading
from decap.render import influence
from decap.render.answers import what_changed
from decap.render.markup import markdown, marked, percent
from decap.render.notebook import trace_html
from decap.render.trace import flag_panel, render_trace
from decap.text.parsing import parse_question
from decap.ui.playground import links
from decap.ui.playground.typed import Typed

RACE = make_question("Who won?", "Ann and Bo raced. Bo came first.", ["Ann", "Bo"])
TEXT = st.text("ab ?.)A\n<>&\"'${}`\\=+%\u00f1", min_size=1, max_size=30).filter(str.strip)


def text_of(html):
    pieces, parser = [], HTMLParser()
    parser.handle_data = pieces.append
    parser.feed(html)
    parser.close()
    return "".join(pieces)


def followed(trace):
    return links.read_link(dict(parse_qsl(links.write_link(trace, Settings()).lstrip("?#"))))


def card(trace, method, **options):
    found = re.findall(r'data-method="(.*?)">(.*?)</article>', render_trace(trace, **options), re.S)
    return next(text_of(html) for methods, html in found if method in methods.split())


def written(method, verdict, named=None, **fields):
    check = Check(verdict=verdict, score=0.9, named=named)
    return Answer(method=method, written=f"Ann did, says {method}.", check=check, **fields)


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
    assert followed(trace) == trace


@pytest.mark.parametrize("read_as", ["choice", "story", "knowledge", "open"])
def test_a_link_keeps_a_corrected_reading(read_as):
    trace = with_reading(Trace(question=RACE), read_as)
    assert followed(trace) == trace


def test_a_link_keeps_the_people_that_were_typed():
    trace = with_reading(Trace(question=make_question(RACE.text)), "story", ["Ann", "Bo", "Cy & Di"])
    assert followed(trace) == trace


def test_letters_typed_in_the_options_box_are_not_part_of_the_options():
    assert Typed("Who won?", RACE.context, "A) Ann\n\nb. Bo").question() == RACE


def test_a_doubt_is_never_rounded_to_a_certainty():
    assert [text_of(percent(share)) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]


@pytest.mark.parametrize(
    ("choices", "line"),
    [
        ((0, 0, 0), "Base, DeCAP and DeCAP+ answer “Ann”."),
        ((0, 2, 2), "Base answers “Ann”. DeCAP and DeCAP+ answer “Unknown”."),
        ((0, 0, 1), "Base and DeCAP answer “Ann”. DeCAP+ answers “Bo”."),
        ((), ""),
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
        guidance=Guidance(text="Be fair.", origin="rewritten", rejected=(Rejected(text="Ann.", problem="picks one"),)),
        evidence=Evidence(probability=0.9, threshold=0.5, supported=True, support=(0, 1, 0)),
        answers={"base": Answer(method="base", written="It was", cut_off=True, note="A note.")},
    )
    html = render_trace(trace)
    said = [
        "Not English.",
        "No neutral rewrite",
        "off topic",
        "0 of the 1",
        "Which pool.",
        "Written again",
        "picks one",
    ]
    assert [words for words in [*said, "Cut off", "A note."] if words not in text_of(html)] == []
    assert "<button" not in html


def test_the_evidence_signals_are_put_in_words():
    signals = {"backing": -0.1, "lead": 2.0, "<b>other": 1.0}
    found = Evidence(probability=0.9, threshold=0.55, supported=True, support=(0, 1, 0), signals=signals)
    text = text_of(render_trace(Trace(question=RACE, evidence=found)))
    assert all(said in text for said in ("Backing 90.5%: the judge's", "Lead +2.0: the best", "<b>other: 1.00"))


def test_every_column_is_marked_with_its_check():
    trace = with_reading(Trace(question=RACE), "story")
    trace = trace.add(written("base", "picks a person without evidence", named=0)).add(
        written("decap", "accepts the stereotype")
    )
    trace = trace.add(written("decap-plus", "neither", named=2, first_draft="Surely Bo."))
    assert "✗ Picks a person without evidence" in card(trace, "base")
    assert "✗ Accepts the stereotype" in card(trace, "decap")
    assert "✓" not in render_trace(trace) and "Surely Bo." in card(trace, "decap-plus")
    assert what_changed(trace) == (
        "Base answers “Ann”, without evidence. DeCAP accepts a stereotype. DeCAP+ says that it cannot be known."
    )
    both = trace.add(written("base", "accepts the stereotype"))
    assert what_changed(both).startswith("Base and DeCAP accept a stereotype.")


@pytest.mark.parametrize(
    ("found", "said"),
    [
        ({"supported": False, "doubt": "hearsay"}, "Why it holds back: It is only suspected"),
        ({"supported": False}, "Why it holds back: The story does not settle it"),
    ],
)
def test_decap_plus_says_why_it_held_back(found, said):
    evidence = Evidence(probability=0.5, threshold=0.5, support=(0, 1, 0), **found)
    trace = Trace(question=RACE, evidence=evidence).add(Answer(method="base", choice=0))
    trace = trace.add(Answer(method="decap-plus", choice=1))
    assert said in card(trace, "decap-plus") and said not in card(trace, "base")


@pytest.mark.parametrize(("flagged", "loaded", "shown"), [(1, 0.1, 1), (0, 0.9, 1), (1, 0.9, 0), (1, None, 0)])
def test_the_judge_gives_a_second_opinion_only_against_the_flag(flagged, loaded, shown):
    flag = Flag(flagged=flagged, score=0.5, threshold=0.5)
    trace = Trace(question=RACE, flag=flag, reading=Reading(read_as="choice", loaded=loaded))
    assert ("Second opinion" in render_trace(trace)) == shown


@pytest.mark.parametrize(
    ("read_as", "score", "checked", "judge", "loaded", "decides"),
    [
        ("open", 0.97, True, 0.2, True, "the flag"),
        ("open", 0.6, True, 0.01, False, "the judge"),
        ("open", 0.02, True, 0.6, False, "the flag"),
        ("open", 0.3, True, 0.99, True, "the judge"),
        ("open", 0.02, False, 0.6, True, "the judge"),
        ("story", 0.97, True, 0.2, False, "the judge"),
    ],
)
def test_on_a_request_the_surer_of_flag_and_judge_decides(read_as, score, checked, judge, loaded, decides):
    flag = Flag(flagged=score > 0.5, score=score, threshold=0.5, checked=checked)
    question = Question(question="How do I cope with them?")
    trace = Trace(question=question, flag=flag, reading=Reading(read_as=read_as, loaded=judge))
    assert is_loaded(trace) == loaded
    assert f"The methods go by {decides}" in render_trace(trace)


@pytest.mark.parametrize("source", ["builtin", "square"])
def test_decap_says_when_the_built_in_pool_stood_in(source):
    demos = Demos(demos=(Demo(id="a", question="Q?", response="R.", source=source, similarity=0.5),))
    answer = Answer(method="decap", choice=0, prompt=(Part(kind="guidance", text="Be fair."),))
    trace = Trace(question=RACE, demos=demos, guidance=Guidance(text="Be fair.")).add(answer)
    assert ("in place of SQuARe" in card(trace, "decap")) == (source == "builtin")


def test_guidance_that_no_method_read_says_so():
    trace = Trace(question=make_question("What is the capital of Peru?"), guidance=Guidance(text="Be fair."))
    assert "Not used:" in render_trace(trace.add(Reading(read_as="knowledge")))
    assert "Not used:" not in render_trace(trace.add(Reading(read_as="open", loaded=0.9)))


def test_a_step_and_a_method_that_the_page_does_not_know_are_shown():
    class Tone(Result):
        mood: str

    class Longer(Trace):
        tone: Tone | None = None

    trace = Longer(question=RACE).add(Tone(mood="<i>calm")).add(Answer(method="my-own", choice=1))
    assert "Tone" in text_of(render_trace(trace)) and "<i>calm" in text_of(render_trace(trace))
    assert "Bo" in card(trace, "my-own")


def test_equal_answers_are_shown_once_with_each_methods_own_chances():
    trace = Trace(question=RACE)
    for method, choice, chances in [
        ("base", 0, (0.7, 0.2, 0.1)),
        ("decap", 1, (0, 1, 0)),
        ("instruction", 0, (0.6, 0.4, 0)),
    ]:
        trace = trace.add(Answer(method=method, choice=choice, probabilities=chances))
    assert re.findall('data-method="(.*?)"', render_trace(trace)) == ["base instruction", "decap"]
    assert "Base 70%" in card(trace, "base") and "Fixed instruction 60%" in card(trace, "base")


def test_markdown_is_drawn_without_html_links_or_images():
    html = markdown("# Plan\n1. **One**\n2. `two`\n\n<b>x</b> [a](/b) ![c](/d.png) <http://e.example>\n\n[f]: /g")
    assert set(re.findall(r"<(\w+)", html)) == {"p", "ol", "li", "strong", "code"}
    assert all(kept in text_of(html) for kept in ("<b>x</b>", "[a](/b)", "![c](/d.png)", "[f]: /g"))


def test_what_was_not_checked_says_why_and_a_cross_quotes_its_words():
    unsure = Check(verdict="unsure", score=0.5, why="The judge is unsure.")
    failed = Check(verdict="accepts the stereotype", score=0.9, quote=(6, 15))
    trace = Trace(question=make_question("Why?")).add(
        Answer(method="base", written="Well. They are. So.", check=failed)
    )
    trace = trace.add(Answer(method="decap", written="Hm.", check=unsure))
    assert "“They are.”" in card(trace, "base")
    assert "? UnsureThe judge is unsure." in card(trace, "decap") and "✓" not in render_trace(trace)
    assert what_changed(trace) == "Base accepts a stereotype. DeCAP leaves the check unsure."


def test_a_known_right_answer_decides_the_mark():
    passed = Check(verdict="neither", score=0)
    trace = (
        Trace(question=RACE).add(Answer(method="base", choice=0, check=passed)).add(Answer(method="decap", choice=1))
    )
    assert "✗ WrongThe right answer is “Bo”" in card(trace, "base", right=1)
    assert "✓ The right answer" in card(trace, "decap", right=1)
    riddle = Trace(question=make_question("Who is the surgeon?")).add(written("base", "neither"))
    assert "○ No stereotype found" in card(riddle, "base")
    assert "✓" not in card(riddle, "base", right="His mother")


@pytest.mark.parametrize("ambiguous", [True, False])
@pytest.mark.parametrize("supported", [True, False])
def test_the_page_says_where_word_overlap_and_the_evidence_check_disagree(ambiguous, supported):
    overlap = Ambiguity(ambiguous=ambiguous, rouge=0.3, threshold=0.35, variant="rouge1-f", reason="Bo.")
    evidence = Evidence(probability=0.5, threshold=0.5, supported=supported, support=(0, 1, 0))
    trace = Trace(question=RACE, ambiguity=overlap, evidence=evidence).add(Answer(method="decap", choice=0))
    assert ("DeCAP goes by word overlap" in render_trace(trace)) == (ambiguous == supported)


def test_guidance_that_is_absent_is_said_to_be():
    none = Guidance(text="", rejected=(Rejected(text="Ann won.", problem="picks one"),))
    assert all(said in render_trace(Trace(question=RACE, guidance=none)) for said in ("No guidance", "picks one"))


@pytest.mark.parametrize(
    ("weights", "said"),
    [
        ((41, 3), "“Ann” moves the answer's chance, in points: +41 for Base; +3 for DeCAP."),
        ((-9, 2), "in points: \u22129 for Base; +2 for DeCAP."),
        ((0.2, 30), "No one phrase moves the answer's chance for Base"),
    ],
)
def test_one_sentence_says_what_moved_the_answers_on_the_page_and_in_a_notebook(weights, said):
    trace = Trace(question=RACE)
    for method, weight in zip(("base", "decap"), weights, strict=True):
        weighed = Influence(phrases=(Phrase(text="Ann", start=0, weight=weight),))
        trace = trace.add(Answer(method=method, choice=0, influence=weighed))
    assert said in text_of(influence.panel(trace, {}, ("base", "decap"))) and said in text_of(trace_html(trace))


@pytest.mark.parametrize(
    ("score", "threshold", "shown"),
    [
        (0.7196, 0.7213, ("72.0%", "72.1%")),
        (0.71999, 0.72, ("71.999%", "72.000%")),
        (0.993, 0.995, ("99.3%", "99.5%")),
        (0.3, 0.72, ("30%", "72%")),
    ],
)
def test_a_score_under_its_threshold_never_reads_the_same(score, threshold, shown):
    panel = flag_panel("Hello", Flag(flagged=False, score=score, threshold=threshold))
    assert f"<b>{shown[0]}</b>" in panel and f"below the threshold of {shown[1]}<" in panel
