import json

import pytest

from decap.cli import common
from decap.models.language import LanguageModel


@pytest.mark.real
def test_the_doctor_passes_sound_models_and_fails_one_that_gives_zeros(command, monkeypatch, tiny_models):
    monkeypatch.setattr(common, "make_models", lambda *_: tiny_models)
    status, printed, _ = command("doctor")
    assert status == 0 and "DIFFERS" not in printed
    assert all(word in printed for word in ("Device", "Precision", "Memory", "Data", "SmolLM2"))
    monkeypatch.setattr(LanguageModel, "score", lambda self, prompts, replies: [[0.0] * len(r) for r in replies])
    status, printed, _ = command("doctor --json")
    failed = {check["role"] for check in json.loads(printed)["checks"] if not check["matches"]}
    assert status == 1 and "answerer" in failed and "flag" not in failed
