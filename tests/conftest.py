import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests.scripted import ScriptedModels

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    """Tests download no public data, and leave the user's cache alone."""
    cache = tempfile.TemporaryDirectory(prefix="decap-tests-")
    config.add_cleanup(cache.cleanup)
    os.environ.update(DECAP_OFFLINE="1", DECAP_CACHE_DIR=cache.name, DECAP_DEVICE="cpu")
    if folder := os.environ.get("DECAP_DATA_DIR"):
        os.environ["DECAP_DATA_DIR"] = str(Path(folder).resolve())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "public_data" in item.fixturenames:
            item.add_marker("published")


@pytest.fixture
def scripted_models():
    return ScriptedModels()


@pytest.fixture(scope="session")
def tiny_models():
    from decap.models.profiles import PROFILES
    from decap.pipeline.models import Models

    return Models(PROFILES["tiny"])


@pytest.fixture(scope="session")
def public_data():
    if not (folder := os.environ.get("DECAP_DATA_DIR")):
        pytest.skip("needs the public data: set DECAP_DATA_DIR")
    return Path(folder)


@pytest.fixture(scope="session")
def stand_in_files(tmp_path_factory):
    from tests import stand_ins

    folder = tmp_path_factory.mktemp("stand-ins")
    return folder, stand_ins.write(folder)


@pytest.fixture
def some_data(request, monkeypatch):
    """The public data if it is here, and otherwise stand-ins in its formats."""
    if folder := os.environ.get("DECAP_DATA_DIR"):
        return Path(folder)
    folder, sources = request.getfixturevalue("stand_in_files")
    monkeypatch.setenv("DECAP_DATA_DIR", str(folder))
    monkeypatch.setattr("decap.data.downloads.sources", lambda: sources)
    return folder
