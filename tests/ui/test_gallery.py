"""The shipped examples are true to their recording."""

import re
import subprocess
import sys

import pytest

from decap.core.settings import SIDE_BY_SIDE
from decap.data import downloads, pools
from decap.models.profiles import PROFILES, ROLES
from decap.ui.playground import gallery

EXAMPLES = gallery.load()


def test_at_least_twelve_examples_cover_every_outcome():
    assert len(EXAMPLES) >= 12
    assert {example.about.outcome for example in EXAMPLES.values()} == set(gallery.OUTCOMES)
    assert set(EXAMPLES) == {name for name, about in gallery.candidates().items() if about.outcome}


def test_the_examples_were_recorded_with_the_default_models():
    models = next(iter(EXAMPLES.values())).models
    assert {role: models.get(role, "").partition("@")[0] for role in ROLES} == {
        role: getattr(PROFILES["cpu"], role) for role in ROLES
    }


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_a_finished_run_of_its_prompt_with_the_outcome_it_claims(name):
    about, trace = EXAMPLES[name].about, EXAMPLES[name].sealed
    assert trace.question.text.split() == about.question.text.split()
    assert trace.question.options == about.question.options
    assert "Recorded with" in EXAMPLES[name].credit
    assert about.title and about.caption
    assert all(trace.answers[method].finished for method in SIDE_BY_SIDE)
    base, decap, plus = (trace.answers[method].text(trace.question) for method in SIDE_BY_SIDE)
    if trace.question.options:
        assert about.right in trace.question.options
        claims = {
            "helps": base != about.right == decap == plus,
            "same": base == decap == plus,
            "fails": decap != about.right,
            "plus-fails": plus != about.right,
        }
        assert claims[about.outcome]
    for quote in re.findall("“(.+?)”", about.caption):
        assert quote in trace.model_dump_json()


def test_the_page_is_built_without_the_slow_imports():
    script = """
import sys
from decap.cli.common import make_models
from decap.ui.app import build_app
build_app(make_models("cpu"))
print([name for name in ("torch", "transformers", "nltk", "sklearn", "scipy.stats") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_without_square_an_example_opens_and_downloads_nothing(monkeypatch):
    monkeypatch.setattr(downloads, "available", lambda file: False)
    monkeypatch.setattr(downloads, "fetch", lambda file: pytest.fail("fetched"))
    trace = next(iter(EXAMPLES.values())).trace()
    assert "by id" in trace.demos.note
    assert all(demo.question for demo in trace.demos.demos)


def test_squares_text_is_looked_up_and_never_stored(public_data):
    stored = gallery.RECORDING.read_text(encoding="utf-8")
    pairs = {pair.id: pair for pair in pools.square_pairs("test_ood")}
    assert not any(pair.question in stored or pair.response in stored for pair in pairs.values())
    shown = [demo for example in EXAMPLES.values() for demo in example.trace().demos.demos if demo.source == "square"]
    assert shown
    assert all(demo.response == pairs[demo.id].response for demo in shown)
