import pytest

from decap.api import calls


@pytest.fixture
def models(monkeypatch, scripted_models):
    monkeypatch.setattr(calls, "_models", lambda profile: scripted_models)
    return scripted_models
