import shlex
import sys

import pytest

from decap import cli


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs a command here, and gives its exit status, output and errors."""

    def run(line):
        monkeypatch.setattr(sys, "argv", ["decap", *shlex.split(line)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code or 0, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DECAP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("DECAP_PROFILE", "tiny")  # A reply that is a sentence loads the judge.
    return run
