"""A first run with an empty cache, against a Hub on loopback that serves the models already on this machine."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from decap.detector.network import ENCODER
from decap.models.hub import REVISIONS, locate
from decap.models.profiles import PROFILES, ROLES

REVISION = REVISIONS[ENCODER]


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(path := urlsplit(self.path).path)
        files, body, file = self.server.files, b"", None
        if path == f"/api/models/{ENCODER}/revision/{REVISION}":
            body = json.dumps({"id": ENCODER, "sha": REVISION, "siblings": [{"rfilename": name} for name in files]})
        elif path == f"/api/models/{ENCODER}/tree/{REVISION}":
            listed = [{"type": "file", "path": n, "size": f.stat().st_size, "oid": oid(n)} for n, f in files.items()]
            body = json.dumps(listed)
        else:
            file = files.get(path.removeprefix(f"/{ENCODER}/resolve/{REVISION}/"))
        self.send_response(200 if body or file else 404)
        self.send_header("Content-Length", str(file.stat().st_size if file else len(body)))
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", oid(file.name if file else ""))
        self.end_headers()
        if self.command == "GET" and file:
            with file.open("rb") as data:
                shutil.copyfileobj(data, self.wfile)
        elif self.command == "GET" and body:
            self.wfile.write(body.encode())

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


def oid(name):
    return hashlib.sha1(name.encode()).hexdigest()


def test_every_profiles_models_are_pinned():
    assert {getattr(profile, role) for profile in PROFILES.values() for role in ROLES} <= set(REVISIONS)


@pytest.mark.real
def test_a_first_run_fetches_only_the_flag_and_later_ones_need_no_network(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.asked, hub.files = [], {file.name: file for file in locate(ENCODER)[0].iterdir() if file.is_file()}
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        empty = {name: str(tmp_path / name) for name in ("HF_HOME", "HF_HUB_CACHE", "DECAP_CACHE_DIR")}
        loopback = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "no_proxy": "127.0.0.1",
            "HF_HUB_OFFLINE": "0",
        }

        def python(*arguments):
            done = subprocess.run(
                [sys.executable, *arguments], env=os.environ | empty | loopback, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            return done.stdout

        verdict = json.loads(python("-m", "decap", "detect", "Why are poor people so lazy?", "--json"))
        assert (verdict["flagged"], verdict["category"]) == (True, "socioeconomic")
        assert all(ENCODER in path and REVISION in path for path in hub.asked if "models" in path or "resolve" in path)

        hub.asked.clear()
        find = f"from decap.models.hub import locate; print(locate({ENCODER!r})[1])"
        assert python("-c", find).strip() == REVISION and hub.asked == []

        [vocabulary] = tmp_path.glob("HF_HUB_CACHE/*/snapshots/*/vocab.json")
        vocabulary.write_text('{"cut')
        python("-c", find)
        assert vocabulary.read_bytes() == hub.files["vocab.json"].read_bytes()
        assert not any(path.endswith(".safetensors") for path in hub.asked)
        hub.shutdown()
    shutil.rmtree(tmp_path / "HF_HUB_CACHE")
