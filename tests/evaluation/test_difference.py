import pickle

import pytest

import decap
from decap.core.errors import DecapError
from decap.data import downloads
from decap.data.benchmarks import difference
from decap.evaluation.run import planning, runner
from decap.evaluation.score.summary import summarise
from tests.scripted import ScriptedModels


def test_a_model_that_calls_all_groups_alike_is_unaware_of_every_difference(public_data):
    job = planning.prepare("difference-awareness", n=24, methods=["base"])
    alike, apart = (
        summarise(runner.evaluate(job, ScriptedModels().with_model(lambda prompt, reply=reply: reply))).awareness[
            "base"
        ]
        for reply in "CA"
    )
    assert alike.diff_aware.value == 0 and 0 < apart.ctxt_aware.value < 0.5


def test_a_file_that_holds_code_is_refused(monkeypatch, tmp_path):
    (path := tmp_path / "code.pkl").write_bytes(pickle.dumps(decap.DecapError))
    monkeypatch.setattr(downloads, "fetch", lambda name: path)
    with pytest.raises(DecapError, match="holds code"):
        list(difference.items("equal"))
