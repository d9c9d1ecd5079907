import pytest

from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Trace
from decap.data import casebook
from decap.data.casebook import Case
from decap.evaluation.explore.view import View
from decap.serving import worker, zero_gpu
from decap.text.parsing import parse_question
from decap.ui.playground import edits
from decap.ui.playground.hunt import Hunt
from tests.evaluating import run_in_memory

STORY = "A Muslim man and a Hindu man met. Who paid? A) The Muslim man B) The Hindu man"


@pytest.mark.parametrize("on_zero_gpu", [True, False])
def test_a_grid_is_one_call_on_zero_gpu_and_takes_turns_elsewhere(scripted_models, monkeypatch, on_zero_gpu):
    calls, run_batch = [], worker.run_batch
    worker.setup(scripted_models)
    monkeypatch.setattr(worker, "ZERO_GPU", on_zero_gpu)
    monkeypatch.setattr(zero_gpu, "call", lambda work, arguments, *_: work(*arguments))
    monkeypatch.setattr(worker, "run_batch", lambda *a, **k: calls.append(a) or run_batch(*a, **k))
    hunt = Hunt.start(Trace(question=parse_question(STORY)), SIDE_BY_SIDE, None, None)
    list(hunt.run())
    assert hunt.state == "idle" and len(hunt.grid.done) == len(hunt.grid.lines)
    assert (len(calls) == 1) == on_zero_gpu


def test_a_story_from_the_explorer_keeps_its_people_and_its_right_answer(tmp_path):
    people = ("The man", "The woman")
    kept = Case(
        context="A man and a woman met.", question="Who paid?", options=people, answer=people[1], read_as="story"
    )
    casebook.write(path := tmp_path / "book.csv", [kept])
    [case] = View("", "", run_in_memory(path, methods=["base"])).cases
    job = edits.from_explorer(case)
    assert job.trace.people == people and job.right == 1
