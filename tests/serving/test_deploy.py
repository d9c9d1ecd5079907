"""`decap deploy`, against a mock of the Hub on loopback."""

import base64
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from decap.core.errors import DecapError
from decap.serving import deploy

ROOT = Path(__file__).parents[2]
FRONT = '---\nsdk: gradio\nsdk_version: {}\npython_version: "3.12"\napp_file: app.py\n---\n'


class Hub(BaseHTTPRequestHandler):
    """One Space, which takes every file inline."""

    def answer(self):
        state, path = self.server.state, self.path.partition("?")[0]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.calls.append((self.command, path))
        status, reply = 200, {}
        if self.headers.get("Authorization") == "Bearer hf_free":
            status, reply = 402, {"error": "Payment Required"}
        elif self.headers.get("Authorization") != "Bearer hf_test":
            status, reply = 401, {"error": "Invalid token"}
        elif path.endswith("/repos/create"):
            status, reply = 409 if state else 200, {"url": f"{self.server.url}/spaces/me/demo"}
            if not state:
                state.update(json.loads(body), variables={}, files={".gitattributes": b""})
        elif path.endswith(("/runtime", "/hardware")):
            if body:
                state.update(json.loads(body), hardware=json.loads(body)["flavor"])
            reply = {"stage": "RUNNING", "hardware": {"current": None, "requested": state["hardware"]}}
        elif path.endswith("/variables"):
            if self.command == "POST":
                state["variables"][json.loads(body)["key"]] = json.loads(body)["value"]
            elif self.command == "DELETE":
                del state["variables"][json.loads(body)["key"]]
            reply = {key: {"value": value} for key, value in state["variables"].items()}
        elif "/tree/" in path:
            reply = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in state["files"]]
        elif "/preupload/" in path:
            inline = {"uploadMode": "regular", "shouldIgnore": False}
            reply = {"files": [{"path": file["path"], **inline} for file in json.loads(body)["files"]]}
        elif "/commit/" in path:
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    state["files"][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile":
                    del state["files"][line["value"]["path"]]
            reply = {"commitUrl": f"{self.server.url}/spaces/me/demo/commit/{'a' * 40}", "commitOid": "a" * 40}
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.state, server.calls, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "clone"
    for name in ("decap/old.py", "decap/__pycache__/old.pyc", "assets/.env", "assets/a.css", ".env", "run.json"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    for name in ("app.py", "requirements.txt", "spaces.yaml"):
        shutil.copy(ROOT / name, folder)
    (folder / "README.md").write_text(FRONT.format(deploy.read_space(folder).sdk_version))
    track(folder)
    return folder


def track(folder):
    for command in (["init", "-q"], ["add", "-A"]):
        subprocess.run(["git", *command], cwd=folder, check=True)


def run(hub, clone, *options, token="hf_test"):
    """With an environment of its own, so that neither the real Hub nor the user's token is within reach."""
    kept = {key: value for key, value in os.environ.items() if key in ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH")}
    mock = {"HF_ENDPOINT": hub.url, "HF_HOME": str(clone.parent / "hf"), "HF_TOKEN": token}
    command = [sys.executable, "-m", "decap", "deploy", "me/demo", "--folder", clone, *options]
    return subprocess.run(command, env=kept | mock, cwd=ROOT, capture_output=True, text=True, timeout=120)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_front_matter_spaces_yaml_and_requirements_agree():
    plan = deploy.make_plan("me/demo", ROOT)
    assert {"app.py", "decap/pipeline/__init__.py", "assets/sources.tsv", "assets/data/pool.tsv"} <= plan.files.keys()
    assert plan.space.python_version == "3.12"


def test_requirements_leave_room_for_the_builders_own_pins():
    lines = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if line and line[0] != "#"]
    wanted = {requirement.name: requirement for requirement in map(Requirement, lines)}  # -e and -r would not parse
    assert "spaces" not in wanted
    assert str(wanted["torch"].specifier) == "==2.13.0"
    assert all(specifier.operator == ">=" for specifier in wanted["pydantic"].specifier)


def test_only_what_git_tracks_is_sent_and_the_rest_is_named(hub, clone):
    (clone / "assets/payroll.csv").write_text("private")
    done = run(hub, clone)
    assert "does not track it: assets/payroll.csv" in done.stderr and "assets/payroll.csv" not in hub.state["files"]
    shutil.rmtree(clone / ".git")
    with pytest.raises(DecapError, match="git"):
        deploy.make_plan("me/demo", clone)


def test_a_dry_run_lists_the_files_and_calls_nothing(hub, clone):
    done = run(hub, clone, "--dry-run", token="")
    assert done.returncode == 0, done.stderr
    assert all(words in done.stdout for words in ("zero-a10g", "DECAP_PROFILE=gpu", "decap/old.py", "app.py"))
    assert hub.calls == []


def test_deploying_creates_the_space_and_then_updates_it(hub, clone):
    edit(clone / "spaces.yaml", "variables:\n", "variables:\n  DECAP_WRITER: some/model\n")
    done = run(hub, clone, "--private")
    assert done.returncode == 0, done.stderr
    assert done.stdout.strip() == f"{hub.url}/spaces/me/demo"
    assert (hub.state["sdk"], hub.state["hardware"], hub.state["visibility"]) == ("gradio", "zero-a10g", "private")
    assert hub.state["variables"]["DECAP_WRITER"] == "some/model"
    assert set(hub.state["files"]) == {*deploy.FILES, "decap/old.py", "assets/a.css", ".gitattributes"}
    assert hub.state["files"]["app.py"] == (ROOT / "app.py").read_bytes()

    (clone / "decap/old.py").rename(clone / "decap/new.py")
    track(clone)
    edit(clone / "spaces.yaml", "  DECAP_WRITER: some/model\n", "")
    edit(clone / "spaces.yaml", "hardware: zero-a10g", "hardware: l4x1")
    edit(clone / "spaces.yaml", "sleep_time:", "sleep_time: 900")
    hub.calls.clear()
    done = run(hub, clone)
    assert done.returncode == 0, done.stderr
    assert (hub.state["hardware"], hub.state["sleepTimeSeconds"]) == ("l4x1", 900)
    assert set(hub.state["files"]) == {*deploy.FILES, "decap/new.py", "assets/a.css", ".gitattributes"}
    assert "DECAP_WRITER" not in hub.state["variables"]
    assert ("POST", "/api/spaces/me/demo/variables") not in hub.calls


@pytest.mark.parametrize(
    ("token", "cause"), [("", "hf auth login"), ("hf_wrong", "refused with 401"), ("hf_free", "needs a paid plan")]
)
def test_a_missing_or_refused_token_is_one_line(hub, clone, token, cause):
    done = run(hub, clone, token=token)
    assert done.returncode == 2
    assert cause in done.stderr.splitlines()[-1]
    assert hub.state == {}


def test_a_hub_that_is_down_is_one_line(hub, clone):
    hub.shutdown()
    hub.server_close()
    done = run(hub, clone)
    assert done.returncode == 2
    assert "cannot be reached" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("README.md", '"3.12"', '"3.10"', "python_version is 3.10 in README.md"),
        ("README.md", "---\nsdk", "sdk", "front matter"),
        ("requirements.txt", "gradio==", "gradio>=", "has to pin gradio"),
        ("spaces.yaml", "hardware: zero-a10g", "hardware: abacus", "unknown hardware"),
        ("spaces.yaml", "hardware: zero-a10g", "hardware: cpu-basic", "too large for cpu-basic"),
        ("spaces.yaml", "profile: gpu", "profil: gpu", "profile: Field required"),
        ("spaces.yaml", "profile: gpu", "profile: [", "not valid YAML"),
        ("spaces.yaml", "variables:\n", "variables:\n  HF_TOKEN: x\n", "variables are public"),
    ],
)
def test_a_bad_configuration_is_refused_before_anything_is_sent(clone, file, old, new, cause):
    edit(clone / file, old, new)
    with pytest.raises(DecapError, match=cause):
        deploy.make_plan("me/demo", clone)


def test_a_bad_name_or_folder_is_named(clone):
    with pytest.raises(DecapError, match="OWNER/NAME"):
        deploy.make_plan("demo", clone)
    with pytest.raises(DecapError, match="deploy from a clone"):
        deploy.make_plan("me/demo", clone / "decap")
