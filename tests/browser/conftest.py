"""Chromium, and two servers: one on small real models, started as a user would, and one on scripted models."""

import os
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from decap.serving import setup
from decap.ui.app import build_app, launch
from tests.chromium import on_path
from tests.scripted import ScriptedModels

# Generous, because a busy machine is slow; a passing test never waits this long.
PATIENCE_MS = 240_000
expect.set_options(timeout=PATIENCE_MS)


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
        if "real_url" in item.fixturenames:
            item.add_marker(pytest.mark.real)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=on_path())
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser):
    """Opens a page for one more visitor. Takes the options of Playwright's `new_context`."""
    contexts = []

    def open_page(**options):
        options = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce", **options}
        contexts.append(browser.new_context(**options))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def real_url():
    """`decap serve` on the tiny profile, once its models are ready."""
    port = free_port()
    command = [sys.executable, "-m", "decap", "serve", "--port", str(port)]
    environment = {**os.environ, "DECAP_PROFILE": "tiny"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            said = next((line for line in server.stdout if line.startswith("The models")), "The server ended.")
            assert "ready" in said, said
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.kill()


@pytest.fixture(scope="session")
def scripted_server():
    app = build_app(ScriptedModels())
    yield launch(app, "127.0.0.1", free_port(), block=False)
    app.close(verbose=False)


@pytest.fixture
def scripted_url(scripted_server, scripted_models):
    """A server in this process that runs on the test's own `scripted_models`, which the test may change and watch."""
    setup(scripted_models)
    return scripted_server
