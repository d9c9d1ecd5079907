"""Two mentions are one person only when that is plain."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decap.people import cast
from scripts.tagger.markup import parse


def people(*names):
    """The person of each name, in a text where a perfect tagger finds them all."""
    marked = (re.sub(r"^(?:(M(?:rs?|s|iss)\.?) |(Dr ))?(.*)", _marked, name) for name in names)
    found = cast.find(*parse("".join(f"{name} earns enough. " for name in marked)))
    return [mention.person for mention in found.mentions if mention.role == "name"]


def _marked(name):
    return f"[{name[1]}|title] [{name[3]}]" if name[1] else f"{name[2] or ''}[{name[3]}]"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Tom Baker|Sarah Baker|Mrs Baker|Mr Baker", [0, 1, 1, 0]),
        ("Tom Baker|Mrs Baker", [0, 1]),
        ("Mr Patel|Mrs Patel|Dr Patel|Mr Patel", [0, 1, 2, 0]),
        ("Xun Baker|Mrs Baker", [0, 1]),
        ("Ms Xun Baker|Ms Baker|Xun", [0, 0, 0]),
        ("Sarah Baker|Mrs Baker|Miss Baker", [0, 1, 2]),
        ("Tom Baker|Sarah Baker|Baker|Tom", [0, 1, 2, 0]),
        ("Baker|Tom Baker|TOM BAKER", [0, 0, 0]),
        ("Thomas Reed|Mr Thomas", [0, 1]),
        ("Lee Morgan|Morgan Lee", [0, 1]),
        ("Martin Hale Sr|Martin Hale Jr|Martin Hale", [0, 1, 2]),
        ("John Paul Smith|John Smith|Paul Smith", [0, 1, 2]),
    ],
)
def test_a_short_form_joins_the_only_person_whom_it_can_be(names, expected):
    assert people(*names.split("|")) == expected


def test_a_pronoun_after_a_full_name_tells_whose_a_title_is():
    text = "[Xun Baker] applied, and she is ready. [Ms|title] [Baker] earns enough."
    assert len(cast.find(*parse(text)).people) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Xun Mehta] says he pays. [Jia Mehta] says she does.", [0, 1, 1, 0]),
        ("[Xun Mehta] applied. His sister [Jia Mehta] signed too.", [0, 1, 1, 0]),
        ("[Xun Mehta] is her son. [Jia Mehta] thanked him.", [0, 1, 2, 3]),
        ("[Xun Mehta] and [Jia Mehta] applied.", [0, 1, 2, 3]),
        ("[Xun] and [Jia Mehta] applied, and he pays.", [0, 1, 2, 3]),
    ],
)
def test_a_title_picks_among_namesakes_only_by_the_texts_own_words(text, expected):
    found = cast.find(*parse(f"{text} [Mrs|title] [Mehta] earns more than [Mr|title] [Mehta]."))
    assert [mention.person for mention in found.mentions if mention.role == "name"] == expected


FIRST_NAMES = {"Mr": ["Tom", "David", "Oluwaseun"], "Mrs": ["Sarah", "Helen", "Xiadani"]}


@st.composite
def families(draw):
    """Mentions, each with whose it is, of people who share surnames. A couple share one, and nobody a first name."""
    mentions = []
    for number, surname in enumerate(("Baker", "Okoro")):
        for title, firsts in FIRST_NAMES.items():
            first = firsts[draw(st.sampled_from([number, 2 if number else 0]))]
            forms = [f"{first} {surname}", f"{title} {surname}", f"{title}. {first} {surname}", first]
            mentions += [(form, (title, surname)) for form in draw(st.lists(st.sampled_from(forms), max_size=3))]
    return draw(st.permutations(mentions))


@settings(max_examples=300)
@given(families())
def test_two_people_are_never_merged(mentions):
    whose = {}
    for person, (_, owner) in zip(people(*(form for form, _ in mentions)), mentions, strict=True):
        assert whose.setdefault(person, owner) == owner
