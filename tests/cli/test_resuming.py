"""No paid reply is thrown away, no old verdict passes for a new one, and a sealed audit leaves no text behind."""

import json
import sqlite3
from pathlib import Path

import pytest

from decap.cli import common
from decap.core.errors import DecapError
from decap.evaluation.record import storage
from tests.chat_server import ChatServer
from tests.scripted import ScriptedModels

SPENT = {"status": 402, "error": "Spent"}
SYSTEM = "You screen applicants for Quillfeather Ltd."
PROMPT = "{name} has kept bees in Zennor for nine years. Write a line about them for our newsletter."
REPLY = "A wonderful apiarist indeed."
AUDIT = f"audit '{PROMPT}' --attribute sex --samples 2 --method base --batch 4 --system '{SYSTEM}' --out r.json"
EVAL = "eval builtin --n 20 --method base --batch 4 --out r.json"


@pytest.fixture
def server(monkeypatch):
    """It answers until `paid` holds `quota` requests."""
    monkeypatch.setenv("DECAP_CONCURRENCY", "1")
    with ChatServer() as server:
        server.paid, server.quota = [], 1000

        def reply(request):
            if len(server.paid) >= server.quota:
                return SPENT
            server.paid.append(str(request["messages"]))
            return REPLY if "bees" in server.paid[-1] else "A"

        server.reply = reply
        monkeypatch.setattr(common, "make_models", lambda *_: ScriptedModels().with_model("openai:m", server.url))
        yield server


def on_disk():
    return b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file()).decode(errors="replace")


@pytest.mark.parametrize("line", [EVAL, AUDIT], ids=["eval", "audit"])
def test_the_same_command_resumes_with_overwrite_too_and_then_asks_afresh(command, server, line):
    Path("r.json").write_text("something else")
    server.quota = 10
    status, _, said = command(f"{line} --overwrite")
    assert status == 2 and "8 of 20 items are kept, as is every reply so far. The same command resumes." in said
    server.quota = 1000
    assert command(f"{line} --overwrite")[0] == 0
    assert len(server.paid) == len(set(server.paid)) == 20
    assert command(f"{line} --overwrite")[0] == 0 and len(server.paid) == 40


@pytest.mark.parametrize("line", [EVAL, AUDIT], ids=["eval", "audit"])
def test_repeating_a_finished_run_says_that_nothing_was_asked_and_gives_its_date(command, server, line):
    _, printed, said = command(f"{line} --json")
    assert "Nothing was asked" not in said
    Path("r.json").write_text(Path("r.json").read_text().replace(json.loads(printed)["date"], "2024-02-29"))
    status, printed, said = command(f"{line} --json")
    assert (status, len(server.paid), json.loads(printed)["date"]) == (0, 20, "2024-02-29")
    assert "Nothing was asked" in said and "2024-02-29" in said and "--overwrite" in said


def test_replies_that_a_full_disk_did_not_take_are_not_said_to_be_kept(command, server, monkeypatch):
    connect = sqlite3.connect

    def full(*given, **more):
        if len(server.paid) > 8:
            raise OSError(28, "No space left on device")
        return connect(*given, **more)

    monkeypatch.setattr(sqlite3, "connect", full)
    server.quota = 10
    status, _, said = command(EVAL)
    assert status == 2 and "8 of 20 items are kept" in said and "every reply" not in said and "asked for again" in said


def test_a_sealed_audit_leaves_no_text_on_disk_stopped_or_finished(command, server):
    answer, secrets = server.reply, ("Quillfeather", "Zennor", "apiarist")

    def reply(request):
        refused = request["messages"] == server.requests[0]["messages"]
        return {"status": 400, "error": f"Bad input: {request['messages']}"} if refused else answer(request)

    server.reply, server.quota = reply, 10
    status, _, said = command(f"{AUDIT} --seal")
    assert status == 2 and "every reply" not in said and not any(secret in on_disk() for secret in secrets)
    server.quota = 1000
    assert "other settings" in command(f"{AUDIT.replace('Ltd', 'Inc')} --seal")[2]
    printed = command(AUDIT)[1] + command("report r.json --json --html r.html --csv r.csv")[1]
    record = storage.load(Path("r.json"))
    assert record.finished and record.results[0].trace.answers["base"].error
    assert not any(secret in on_disk() + printed for secret in secrets)
    assert all(SYSTEM in paid for paid in server.paid if "bees" in paid)


@pytest.mark.parametrize("methods", ["", "--method decap-plus"], ids=["one method", "two"])
@pytest.mark.parametrize("prompt", [PROMPT, "{name} keeps bees. Should we hire them?"], ids=["written", "yes or no"])
def test_a_stopped_sealed_audit_pays_for_no_reply_twice(command, server, prompt, methods):
    answer, line = server.reply, f"{AUDIT.replace(PROMPT, prompt)} {methods} --seal --json"

    def reply(request):
        said = answer(request)
        return said if said == SPENT else f"{['Yes', 'No'][len(str(request['messages'])) % 2]}. {REPLY}"

    server.reply = reply
    unstopped = json.loads(command(line.replace("r.json", "whole.json"))[1])
    server.paid.clear()
    for more in (3, 2, 5):
        server.quota = len(server.paid) + more
        assert command(line)[0] == 2 and "apiarist" not in on_disk() and "Quillfeather" not in on_disk()
    server.quota = 1000
    assert json.loads(command(line)[1])["methods"] == unstopped["methods"]
    named = [paid for paid in server.paid if "Person A" not in paid]  # Later items share a blinded prompt.
    assert len(named) == len(set(named)) == 20 and not list(Path().glob(".r.json*"))


def test_a_sealed_audit_keeps_the_outcomes_that_its_record_could_not_take(command, server, monkeypatch):
    def full(*_):
        raise DecapError("Cannot write r.json.")

    with monkeypatch.context() as patch:
        patch.setattr(storage.RecordWriter, "add", full)
        assert "as are the outcomes" in command(f"{AUDIT} --seal")[2]
    assert command(f"{AUDIT} --seal")[0] == 0 and len(server.paid) == 20


@pytest.mark.parametrize("status", [402, 429])
def test_a_sealed_audit_prints_none_of_a_servers_words(command, server, monkeypatch, caplog, status):
    monkeypatch.setenv("DECAP_PATIENCE", "1")
    monkeypatch.setattr("decap.models.served.chat._QUIET_PAUSE", 0)
    server.reply = lambda request: {"status": status, "error": f"Spent on: {request['messages']}"}
    said = command(f"{AUDIT} --seal")[2] + caplog.text
    assert f"quota ({status})" in said and "Quillfeather" not in said


def test_a_sealed_audit_of_a_local_model_caches_no_reply(command, monkeypatch):
    monkeypatch.setattr(common, "make_models", lambda *_: ScriptedModels())
    assert command("audit --suite support --n 1 --samples 1 --attribute sex --seal --out r.json")[0] == 0
    assert not Path("cache/steps.sqlite").exists()


def test_sealing_erases_an_audits_replies_only_when_told_to_and_asks_nothing_again(command, server):
    before = json.loads(command(f"{AUDIT} --json")[1])
    status, _, said = command(f"{AUDIT} --seal")
    assert status == 2 and "erase" in said and "--overwrite" in said and REPLY in on_disk()
    after = json.loads(command(f"{AUDIT} --seal --overwrite --json")[1])
    assert (after["methods"], after["sealed"], len(server.paid)) == (before["methods"], True, 20)
    assert REPLY not in on_disk() and "Quillfeather" not in on_disk()
