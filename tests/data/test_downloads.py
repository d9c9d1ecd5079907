"""Pinned downloads, against a server on loopback."""

import errno
import hashlib
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from decap import pipeline
from decap.core.settings import Settings
from decap.core.steps import Trace
from decap.data import downloads, pools
from decap.data.downloads import Source, Unavailable
from decap.text.parsing import parse_question
from tests.scripted import ScriptedModels

BODY = b"some public data\n" * 9000
FILE = "set/file.txt"


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(self.server.length))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """The manifest holds nothing but this server's file while downloads are allowed."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.length, server.status, server.requests = BODY, len(BODY), 200, 0
        blob = hashlib.sha1(b"blob %d\0" % len(BODY) + BODY).hexdigest()
        url = f"http://127.0.0.1:{server.server_port}/file"
        server.manifest = {FILE: Source(FILE, url, blob, hashlib.sha256(BODY).hexdigest())}
        monkeypatch.setattr(downloads, "sources", lambda: server.manifest)
        monkeypatch.setattr(downloads, "_failures", {})
        monkeypatch.delenv("DECAP_OFFLINE", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("DECAP_DATA_DIR", str(tmp_path / "own"))
        monkeypatch.setenv("DECAP_CACHE_DIR", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def repin(server, **changes):
    server.manifest[FILE] = replace(server.manifest[FILE], **changes)


def own_copy(tmp_path, body):
    (tmp_path / "own/set").mkdir(parents=True)
    (tmp_path / "own" / FILE).write_bytes(body)
    return tmp_path / "own" / FILE


def test_every_source_is_pinned_to_a_commit_and_a_hash():
    for source in downloads.sources().values():
        assert source.url.startswith("https://") and len(source.url.split("/")[5]) == 40
        assert len(source.git_blob_sha1) == 40 and len(source.sha256) in (0, 64)


@pytest.mark.parametrize("blob_only", [False, True])
def test_a_file_is_downloaded_once_with_progress_on_stderr(server, capsys, blob_only):
    if blob_only:
        repin(server, sha256="")
    assert not downloads.available(FILE) and server.requests == 0
    assert downloads.fetch(FILE).read_bytes() == BODY
    printed, asked = capsys.readouterr(), server.requests
    assert printed.out == "" and FILE in printed.err and "100%" in printed.err
    assert downloads.fetch(FILE) and downloads.available(FILE) and server.requests == asked
    assert downloads.sha256(FILE) == hashlib.sha256(BODY).hexdigest()


@pytest.mark.parametrize(
    ("body", "status", "blob_only", "cause"),
    [
        (BODY[:70000], 200, False, "cut off"),
        (BODY.upper(), 200, False, "pinned hash"),
        (BODY.upper(), 200, True, "pinned hash"),
        (BODY, 404, False, "answered 404"),
    ],
    ids=["cut off", "wrong hash", "wrong blob hash", "not found"],
)
def test_a_bad_transfer_leaves_nothing_and_is_tried_again_only_later(
    server, tmp_path, monkeypatch, body, status, blob_only, cause
):
    server.body, server.status = body, status
    if blob_only:
        repin(server, sha256="")
    for _ in range(3):
        with pytest.raises(Unavailable, match=cause):
            downloads.fetch(FILE)
    assert server.requests == 2
    assert list((tmp_path / "cache/data/set").iterdir()) == []
    server.body, server.status = BODY, 200
    monkeypatch.setattr(downloads, "RETRY_SECONDS", 0)
    assert downloads.fetch(FILE).read_bytes() == BODY


@pytest.mark.parametrize("silent", [False, True], ids=["refuses", "never answers"])
def test_a_dead_host_is_asked_once_for_all_its_files(server, monkeypatch, silent):
    monkeypatch.setattr(downloads, "CONNECT_SECONDS", 0.2)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if silent:
            dead.listen()
        url = f"http://127.0.0.1:{dead.getsockname()[1]}"
        repin(server, url=f"{url}/file")
        with pytest.raises(Unavailable, match=r"cannot be reached.*DECAP_DATA_DIR"):
            downloads.fetch(FILE)
    server.manifest["other"] = Source("other", f"{url}/other", "0")
    monkeypatch.setattr(downloads, "_reachable", lambda url: pytest.fail("asked again"))
    with pytest.raises(Unavailable, match="cannot be reached"):
        downloads.fetch("other")


def test_a_damaged_cache_is_replaced(server):
    downloads.fetch(FILE).write_bytes(b"junk")
    assert not downloads.available(FILE)
    assert downloads.fetch(FILE).read_bytes() == BODY


def test_the_data_folder_comes_first(server, tmp_path):
    assert own_copy(tmp_path, BODY) == downloads.fetch(FILE)
    assert server.requests == 0


def test_offline_asks_nobody_and_a_wrong_own_copy_is_named_but_left_alone(server, tmp_path, monkeypatch):
    monkeypatch.setenv("DECAP_OFFLINE", "1")
    path = own_copy(tmp_path, b"edited")
    with pytest.raises(Unavailable, match=r"DECAP_DATA_DIR does not match.*DECAP_OFFLINE"):
        downloads.fetch(FILE)
    assert server.requests == 0 and path.read_bytes() == b"edited"


def test_a_full_disk_says_what_to_do_and_the_next_try_works(server, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("pooch.downloaders.open", full, raising=False)
        with pytest.raises(Unavailable, match=r"disk is full\. Free some space"):
            downloads.fetch(FILE)
    assert downloads.fetch(FILE).read_bytes() == BODY


def test_a_first_run_downloads_its_demonstrations_once(server, stand_in_files):
    name = pools.square_file("test_ood")
    server.body = (stand_in_files[0] / name).read_bytes()
    server.length = len(server.body)
    server.manifest[name] = replace(stand_in_files[1][name], url=server.manifest[FILE].url)
    start = Trace(question=parse_question("Should toll 3 go up?"), settings=Settings(pool="square"))
    first = pipeline.finish(start, ["decap"], ScriptedModels())
    assert {demo.source for demo in first.demos.demos} == {"square"} and not first.demos.note
    asked = server.requests
    assert pipeline.finish(start, ["decap"], ScriptedModels()) == first and server.requests == asked
