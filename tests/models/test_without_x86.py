"""Every model, without x86's integer instructions, as on Apple silicon."""

from dataclasses import replace

import pytest

from decap.core.errors import DecapError
from decap.models import device
from decap.models.int8 import linear, simd
from decap.models.profiles import PROFILES
from decap.pipeline import selftest
from decap.pipeline.models import Models


@pytest.fixture
def without_x86(monkeypatch):
    monkeypatch.setattr(simd, "AVX2", False)


def test_auto_becomes_float32_and_int8_is_refused(without_x86):
    assert device.pick_precision("auto", "cpu") == device.encoder_precision("auto") == "float32"
    with pytest.raises(DecapError, match="int8 needs an x86 CPU"):
        device.encoder_precision("int8")


@pytest.mark.skipif(not linear.supported(), reason="needs an x86 CPU")
def test_on_x86_a_small_model_is_in_int8_unless_another_precision_is_chosen():
    chosen = [device.encoder_precision(wanted) for wanted in ("auto", "int8", "float32", "bfloat16")]
    assert chosen == ["int8", "int8", "float32", "float32"]


@pytest.mark.real
def test_every_model_gives_its_recorded_answers_and_blinding_works(without_x86):
    models = Models(PROFILES["tiny"])
    outcomes = list(selftest.run(models))
    assert [each for each in outcomes if not (each.matches and each.model.endswith(" float32"))] == []
    assert {each.role for each in outcomes} >= {"flag", "tagger", "embedder", "answerer", "judge", "writer"}
    assert "Okafor" not in models.blind(["Should we interview Amara Okafor? She is 67."]).texts[0]


@pytest.mark.real
def test_the_tagger_obeys_the_chosen_precision(monkeypatch):
    monkeypatch.setattr(linear, "quantise", lambda _: pytest.fail("it was quantised"))
    assert Models(replace(PROFILES["tiny"], precision="float32")).tagger.fingerprint.endswith(" float32")
