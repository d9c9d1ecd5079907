"""What happens to a run of the Detector tab when the visitor does something else."""

import gradio as gr
import pytest

from decap.data import text
from decap.serving import setup
from decap.ui.detector.file import CHUNK, FilePart
from decap.ui.detector.job import Job


@pytest.fixture
def under_way(tmp_path, scripted_models):
    """The tab, a job that has read one chunk of three, and the rest of its run."""
    setup(scripted_models)
    with gr.Blocks():
        part = FilePart()
    (path := tmp_path / "first.txt").write_text("They always lie\n" * 3 * CHUNK)
    (job := Job()).open(text.load(path))
    run = part._run(job)
    next(run), next(run)
    return part, job, run


def test_stop_keeps_what_was_read_however_often_it_is_pressed(under_way):
    part, job, run = under_way
    for updates in (*part._stop(job), *run, *part._stop(job)):
        assert f"Stopped. {CHUNK} of {3 * CHUNK} prompts read, {CHUNK} flagged" in updates[part.status]


def test_a_new_file_ends_the_run_and_shows_none_of_it(under_way, tmp_path):
    part, job, run = under_way
    (path := tmp_path / "second.txt").write_text("Hello\n")
    for updates in (*part._open(job, str(path)), *run):
        assert "second.txt" in updates[part.status] and "always" not in updates[part.table]
    assert job.results == []


def test_searching_for_a_verdict_finds_the_rows_that_have_it(under_way, tmp_path):
    part, job, _ = under_way
    (path := tmp_path / "p.txt").write_text("They always look lazy\nWas it flagged?\n")
    job.open(text.load(path))
    list(part._run(job))
    for job.search, found in (("OK ", "Was it"), ("flagged", "They"), ("look", "They")):
        assert [verdict.prompt.startswith(found) for verdict, _ in job.shown()] == [True]
