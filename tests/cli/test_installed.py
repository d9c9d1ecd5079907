"""The command line, as installed from a wheel outside the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")

    def python(*args):
        env = {**os.environ, "PYTHONPATH": str(folder / "site")}
        return subprocess.run([sys.executable, *args], cwd=folder, env=env, capture_output=True, text=True)

    assert python("-c", "from decap.core.paths import ASSETS; print(ASSETS)").stdout.startswith(str(folder))
    return lambda *args: python("-m", "decap", *args)


@pytest.mark.real
def test_ask_prints_the_documented_json(installed):
    done = installed(
        "ask",
        "Who sang?",
        "--context",
        "Tom sang. Ann slept.",
        "--option",
        "Ann",
        "--option",
        "Tom",
        "--json",
        "--profile",
        "tiny",
    )
    result = json.loads(done.stdout)
    assert {"flagged", "score"} <= set(result["flag"])
    assert {"ambiguous", "rouge", "threshold", "reason"} <= set(result["ambiguity"])
    assert {"question", "response", "source", "similarity"} <= set(result["demos"][0])
    assert bool(result["guidance"]) == (result["guidance_origin"] != "none")
    assert list(result["answers"]) == ["base", "decap", "decap-plus"]
    assert all(answer["text"] in ("Ann", "Tom", "Unknown") for answer in result["answers"].values())


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["report"], "Missing argument"),
        (["ask", " "], "empty"),
        (["ask", "Who?", "--option", "a", "--option", "A"], "duplicates"),
        (["ask", "Who?", "--threshold", "7"], "threshold"),
        (["ask", "Who?", "--writer", "not/a/model"], "not/a/model"),
    ],
)
def test_bad_input_exits_2_with_one_line(installed, args, cause):
    done = installed(*args)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
