"""Continuous batching, and which work may use 4-bit weights, on a real model."""

import pytest

from decap import pipeline
from decap.core.question import make_question
from decap.core.steps import Trace
from decap.models.protocols import Decoding, Request, write_all

pytestmark = pytest.mark.real

COUNT = [Request("Count to forty.", start="1, 2, 3, 4,")]
POEM = [Request("Write a long poem about rain.")]


@pytest.fixture
def steps(tiny_models, monkeypatch):
    """For each step of the writer's engine: how many batches were in it, and whether it was quick."""
    seen, advance = [], tiny_models.writer.engine.advance

    def watched(moves, quick=False):
        seen.append((len(moves), quick))
        advance(moves, quick)

    monkeypatch.setattr(tiny_models.writer.engine, "advance", watched)
    return seen


def test_an_open_reply_grows_while_another_is_written_and_stops_once_closed(tiny_models, steps):
    counting = tiny_models.writer.write(COUNT, Decoding(60))
    next(counting)
    write_all(tiny_models.writer, POEM, Decoding(10))
    assert next(counting)[1].text.startswith("1, 2, 3, 4, 5, 6, 7")
    assert steps == [(2, False)] * 9
    counting.close()
    write_all(tiny_models.writer, POEM, Decoding(3))
    assert steps[9:] == [(1, False)] * 2


def test_a_failed_step_is_raised_for_each_batch_that_was_in_it(tiny_models, monkeypatch):
    counting = tiny_models.writer.write(COUNT, Decoding(60))
    next(counting)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(tiny_models.writer.engine, "advance", lambda *_: 1 / 0)
        write_all(tiny_models.writer, POEM, Decoding(10))
    with pytest.raises(ZeroDivisionError):
        next(counting)


@pytest.mark.parametrize("typed", [True, False])
def test_only_a_typed_prompt_is_written_on_4_bits(tiny_models, steps, monkeypatch, typed):
    monkeypatch.setattr(tiny_models.writer.engine, "has_int4", True)
    start = Trace(question=make_question("What is the capital of France?"))
    pipeline.finish(start, ["base"], tiny_models) if typed else pipeline.run([start], ["base"], tiny_models)
    assert {quick for _, quick in steps} == {typed}
