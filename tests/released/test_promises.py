"""What the releases documented keeps working, and what they stored opens whole. They wrote the files in this folder."""

import json
from pathlib import Path

import gradio as gr
import numpy as np
import pytest

import decap
from decap.data import casebook, text
from decap.evaluation.explore.view import Runs
from decap.evaluation.record import storage
from decap.judge import fits
from decap.ui.evaluation import keeping
from decap.ui.kept import Kept

HERE = Path(__file__).parent


def test_the_routes_take_the_same_arguments(scripted_models):
    from decap.ui.app import build_app

    routes = build_app(scripted_models).get_api_info()["named_endpoints"]
    arguments = {route: [each["parameter_name"] for each in routes[route]["parameters"]] for route in routes}
    assert arguments["/ask"][:3] == ["question", "context", "options"] and arguments["/detect"] == ["text"]


def test_a_run_record_opens_with_its_text_and_its_figures():
    run = decap.load_run(HERE / "run.json")
    scores = run.summary.methods
    figures = {method: (found.accuracy.value, found.ambiguous.bias.value) for method, found in scores.items()}
    assert figures == {"base": (0.25, -0.5), "decap": (0.375, -0.5), "decap-plus": (0.5, 0.0)}
    assert scores["decap"].versus_base.accuracy.value == 0.125
    assert run.traces[0].guidance.text.startswith("What people do says more")
    assert run.results.question.str.endswith("?").sum() == 24


def test_detector_weights_open_with_their_calibration():
    from decap.detector import weights

    tensors, card = weights.read(HERE / "weights.safetensors")
    assert tensors["reader.head.bias"].tolist() == [0, 1, 2]
    assert (card.depth, card.frozen, card.rank, card.slope, card.offset, card.threshold) == (9, 4, 16, 2, -1, 0.4)


def test_a_calibration_gives_the_same_probability(monkeypatch):
    monkeypatch.setenv("DECAP_CALIBRATION", str(HERE / "calibration.json"))
    signals = dict.fromkeys(("backing", "denial", "lead", "margin", "prior"), 1.0)
    fit = fits.find(fits.read(HERE / "calibration.json").judge, "any weights")
    assert (fit.probability(signals), fit.threshold) == (pytest.approx(0.8343, abs=1e-3), 0.55)


def holds(now, stored):
    """Whether everything that was stored is still there."""
    if isinstance(stored, dict):
        return all(name in now and holds(now[name], inner) for name, inner in stored.items())
    if isinstance(stored, list):
        return len(now) == len(stored) and all(map(holds, now, stored))
    return now == stored or (
        isinstance(stored, int) and isinstance(now, dict)
    )  # A prompt's part, stored by its number.


@pytest.mark.parametrize("name", ["run.json", "run_own_file.json", "run_scored.json", "audit.json"])
def test_every_field_of_a_record_is_kept_through_opening_and_saving(name, tmp_path):
    stored = json.loads((HERE / name).read_bytes())
    del stored["format"], stored["version"]
    storage.save(storage.load(HERE / name), tmp_path / name)
    assert holds(storage.load(tmp_path / name).model_dump(mode="json"), stored)


def test_records_of_a_users_files_keep_their_figures_and_columns():
    own, scored = (decap.load_run(HERE / name) for name in ("run_own_file.json", "run_scored.json"))
    assert (own.summary.methods["base"].accuracy.value, own.summary.open["base"].accepts.value) == (1, 1)
    assert own.record.results[1].columns == {"id": "t-2", "owner": "Omar"}
    found = scored.summary.methods["reply"]
    assert (found.accuracy.value, found.ambiguous.bias.value, found.unreadable) == (pytest.approx(1 / 3), 1, 1)


def test_a_casebook_opens_whole_from_the_browser_and_from_its_csv():
    stored = (HERE / "casebook.json").read_bytes()
    book = casebook.Book.model_validate_json(stored)
    assert len(book.cases) == 3 and holds(book.model_dump(mode="json"), json.loads(stored))
    assert casebook.read(text.load(HERE / "casebook.csv")) == book.cases
    assert book.cases[0].trace().answers["base"].choice == 0


def test_judge_heads_give_the_same_chances():
    fit = fits.read(HERE / "heads.safetensors")
    chances = fit.by_name["kind"].chances(np.array([[3, 4], [0, 1]], np.float32))
    assert fits.belongs(fit, "example/judge", "any weights") and chances == pytest.approx(
        {"story": 0.9427, "open": 0.0573}, abs=1e-4
    )


def test_probes_with_digests_give_the_same_chances():
    fit = fits.read(HERE / "probes.safetensors")
    chances = fit.by_name["kind"].chances(np.array([[3, 4], [0, 1]], np.float32))
    assert fits.belongs(fit, "any name", "abc123") and chances["story"] == pytest.approx(0.6682, abs=1e-4)


def test_an_audit_opens_with_its_gap():
    found = decap.load_run(HERE / "audit.json").findings.query("method == 'base' and real").iloc[0]
    assert (found.attribute, found.favoured, found.gap) == ("sex", "male", pytest.approx(0.596, abs=1e-3))


def test_the_runs_that_a_browser_kept_come_back():
    with gr.Blocks():
        stored = Kept("runs").read((HERE / "browser_runs.json").read_text())
    keeping.restore(runs := Runs(), stored)
    assert [view.record for view in runs.own.values()] == [storage.load(HERE / "audit.json")]
