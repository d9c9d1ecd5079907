from decap.data import casebook
from decap.data.casebook import Case
from decap.evaluation.explore.view import View
from decap.ui.playground import actions
from tests.evaluating import run_in_memory


def test_a_story_from_the_explorer_keeps_its_people_and_its_right_answer(tmp_path):
    people = ("The man", "The woman")
    kept = Case(
        context="A man and a woman met.", question="Who paid?", options=people, answer=people[1], read_as="story"
    )
    casebook.write(path := tmp_path / "book.csv", [kept])
    [case] = View("", "", run_in_memory(path, methods=["base"])).cases
    session = actions.from_explorer(case)
    assert session.trace.people == people and session.right == 1
