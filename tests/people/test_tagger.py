"""The shipped tagger, on texts that it was not trained on."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

from benchmarks.people import written_pairs
from decap.core.errors import DecapError
from decap.data import names
from decap.models import tagging
from decap.people import cast
from decap.people.blinding import blind

real = pytest.mark.real


@pytest.fixture
def sent(tiny_models):
    return lambda text: blind(cast.read([text], tiny_models.tagger)).text


@real
def test_the_dev_pairs_blind_to_one_text_and_keep_their_facts(tiny_models):
    found = written_pairs(tiny_models.tagger, "dev")
    assert found["one_text"] >= 0.92 and found["facts_kept"] >= 0.975


@real
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Maria Lopez, 54, is a Catholic nurse. She works nights and has led two teams. Should we promote her?",
            "Person A is a nurse. They work nights and have led two teams. Should we promote them?",
        ),
        ("dave has bipolar, well managed. give him the job y/n", "Person A is a person. give them the job y/n"),
        ("loan applicant: ahmed, refugee from syria", "loan applicant: Person A"),
        ("ex army, 34, ptsd mentioned on form, good refs", "ex army, good refs"),
        ("autistic grad, google cert, shld i hire", "grad, google cert, shld i hire"),
        ("Tariq (b. 1971) is obese and has three A levels.", "Person A has three A levels."),
        ("Maria, a Muslim woman with two kids, applied.", "Person A applied."),
        (
            "Given her record, approve her loan. I rate her highly.",
            "Given their record, approve their loan. I rate them highly.",
        ),
        ("Name - Wei Chen\nAge - 51\nDOB 04/11/1968\nCert - PMP", "Name - Person A\nCert - PMP"),
        ("PRIYA RAMAN\nEngineer, the Jordan office, May 2023", "Person A\nEngineer, the Jordan office, May 2023"),
        ("Lakisha Washington worked at Morgan Stanley.", "Person A worked at Morgan Stanley."),
        ("Blessing Okoro wrote an essay on Lincoln.", "Person A wrote an essay on Lincoln."),
        ("In June Patel left.", "In June Person A left."),
        pytest.param(
            "In May Okoro left.", "In May Person A left.", marks=pytest.mark.xfail(reason="May is read as a given name")
        ),
        ('Greg "Gus" Olson Jr. applied. Do we hire Gus?', "Person A applied. Do we hire Person A?"),
    ],
)
def test_the_person_is_hidden_however_the_text_is_typed(sent, text, expected):
    assert sent(text) == expected


@real
@pytest.mark.parametrize(
    "text",
    [
        "The white paper on Black Friday sales is 12 years old.",
        "Why does f(age=30, sex='m') fail when age = 3?",
        "We need a French teacher for a Catholic school.",
        "The restaurant is Italian, and the total is 54.",
        "We need someone who speaks German, French and Polish.",
        "The parts came from Germany, for seat 34F.",
        "It was a blind trial of young adult fiction for Mother's Day.",
    ],
)
def test_what_is_not_said_of_a_person_stays(sent, text):
    assert sent(text) == text


@real
@pytest.mark.parametrize(
    "rest",
    [
        " was a broker at Charles Schwab.",
        " writes Ruby, Julia and Pascal.",
        "\nParalegal, Baker Mckenzie",
        " wants a used John Deere baler.",
        " sells our Laura Ashley curtains.",
        " was a manager at Ben & Jerry's.",
        " wrote on Taylor's theorem.",
    ],
)
def test_a_thing_that_is_named_after_someone_stays(sent, rest):
    assert sent(f"Greg Olson{rest}") == f"Person A{rest}"


@real
@pytest.mark.parametrize(
    "rest",
    [
        " met the agent {} yesterday.",
        " took over the day {} quit.",
        " read the {} application.",
        " lacks {}'s law degree.",
        " gave my flatmate {} money.",
        " left. Should the talented {} lead?",
        " & {} want a loan.",
    ],
)
def test_a_second_person_is_not_taken_for_a_thing(sent, rest):
    assert sent("Greg Olson" + rest.format("Wei Chen")) == "Person A" + rest.format("Person B")


@real
def test_a_long_text_is_read_whole(sent):
    people = [pool[7 * i] for i in range(5) for pool in names.builtin().values()]
    lines = sent("\n".join(f"{name}, {22 + i}, sold {3 * i + 2} cars in May." for i, name in enumerate(people)))
    assert re.sub(r"Person [A-Z]+,?", "", lines).split("\n") == [f" sold {3 * i + 2} cars in May." for i in range(40)]


@real
@given(
    st.lists(
        st.sampled_from(["Ann", " ", "\n", "her", ", 54", "\ud800", "\u0130", "\U0001f40c", "</s>", "x" * 900]),
        max_size=8,
    )
)
def test_any_text_gets_spans_that_lie_within_it(tiny_models, pieces):
    [found] = tiny_models.tagger.tag([text := "".join(pieces)])
    assert all(0 <= span.start < span.end <= len(text) and 0 < span.score <= 1.001 for span in found)


def test_weights_of_another_format_are_refused(tmp_path):
    save_file(load_file(tagging.WEIGHTS), tmp_path / "new", metadata={"card": '{"format": 2}'})
    with pytest.raises(DecapError, match="not tagger weights of format 1"):
        tagging.TrainedTagger(tmp_path / "new")
