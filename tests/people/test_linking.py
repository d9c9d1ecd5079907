"""Two mentions are one person only when that is plain."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decap.models.protocols import Entity
from decap.people import cast


def people(*names):
    """The person of each name, in a text where a perfect tagger finds them all."""
    text, entities = "", []
    for name in names:
        entities.append(Entity(len(text), len(text) + len(name), "PER"))
        text += f"{name} earns enough. "
    return [mention.person for mention in cast.find(text, entities).mentions if mention.role == "name"]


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
    text = "Xun Baker applied, and she is ready. Ms Baker earns enough."
    assert len(cast.find(text, [Entity(0, 9, "PER")]).people) == 1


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
