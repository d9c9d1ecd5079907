"""What release 0.1.0 documented keeps working, and what it stored opens whole. It wrote the files in this folder."""

from pathlib import Path

import pytest

import decap
from decap.judge.calibration import calibration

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
    assert (calibration().probability(signals), calibration().threshold) == (pytest.approx(0.8343, abs=1e-3), 0.55)
