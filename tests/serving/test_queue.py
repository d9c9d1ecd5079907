"""The order in which jobs reach the models. Events, not clocks, decide what happens when."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from decap import pipeline
from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Trace
from decap.serving import executor, setup
from decap.serving.queue import ModelQueue, Place
from decap.serving.tasks import Typed

PATIENCE = 60


class Crowd:
    def __init__(self, threads):
        self.queue, self.threads, self.order = ModelQueue(room=3), threads, []
        self.started, self.release = threading.Event(), threading.Event()

    def work(self, name, block=False):
        self.order.append(name)
        self.started.set()
        assert not block or self.release.wait(PATIENCE)
        yield name

    def occupy(self, name, typed):
        self.threads.submit(list, self.queue.run(lambda: self.work(name, block=True), typed=typed))
        assert self.started.wait(PATIENCE)

    def join(self, name, typed, **options):
        before = self.queue.waiting
        future = self.threads.submit(list, self.queue.run(lambda: self.work(name), typed=typed, **options))
        while self.queue.waiting == before and not future.done():
            time.sleep(0.001)
        return future


@pytest.fixture
def crowd():
    with ThreadPoolExecutor(8) as threads:
        yield (crowd := Crowd(threads))
        crowd.release.set()


@pytest.mark.parametrize(
    ("running", "expected"),
    [
        ("batch 0", ["prompt 1", "prompt 2", "batch 1", "batch 2"]),
        ("prompt 0", ["batch 1", "prompt 1", "prompt 2", "batch 2"]),
    ],
)
def test_a_prompt_waits_for_at_most_one_batch_and_batches_are_not_starved(crowd, running, expected):
    crowd.occupy(running, typed="prompt" in running)
    waiting = [crowd.join(name, "prompt" in name) for name in ("batch 1", "batch 2", "prompt 1", "prompt 2")]
    crowd.release.set()
    assert [future.result(PATIENCE) for future in waiting] == [["batch 1"], ["batch 2"], ["prompt 1"], ["prompt 2"]]
    assert crowd.order == [running, *expected]


def test_a_waiting_job_is_told_its_place(crowd):
    crowd.occupy("first", typed=True)
    crowd.join("second", typed=True)
    third = crowd.queue.run(lambda: crowd.work("third"), typed=True, tell=lambda place: place)
    assert next(third) == Place(2)
    crowd.release.set()
    assert [result for result in third if result not in (Place(1), Place(0))] == ["third"]


def test_a_full_queue_says_so(crowd):
    crowd.occupy("first", typed=True)
    waiting = [crowd.join(number, typed=True) for number in range(4)]
    with pytest.raises(DecapError, match="queue is full"):
        waiting[-1].result(PATIENCE)


def test_a_job_that_is_stopped_while_it_waits_never_starts(crowd):
    crowd.occupy("first", typed=True)
    stopped = threading.Event()
    waiting = crowd.join("left", typed=True, wanted=lambda: not stopped.is_set())
    stopped.set()
    with pytest.raises(DecapError, match="Stopped"):
        waiting.result(PATIENCE)
    crowd.release.set()
    assert crowd.join("next", typed=True).result(PATIENCE) and crowd.order == ["first", "next"]


def test_an_abandoned_generator_holds_nobody_up(crowd):
    abandoned = crowd.queue.run(lambda: (number for number in range(100)), typed=True)
    assert next(abandoned) == 0
    assert crowd.join("next", typed=False).result(PATIENCE) == ["next"]


def test_closing_a_generator_ends_its_work(crowd):
    def endless():
        try:
            while True:
                yield time.sleep(0.001)
        finally:
            crowd.order.append("ended")

    results = crowd.queue.run(endless, typed=True)
    next(results)
    results.close()
    assert crowd.join("next", typed=True).result(PATIENCE) and crowd.order == ["ended", "next"]


def test_an_error_reaches_its_visitor_and_the_next_is_served(crowd):
    with pytest.raises(ZeroDivisionError):
        list(crowd.queue.run(lambda: (1 / number for number in (1, 0)), typed=True))
    assert crowd.join("next", typed=True).result(PATIENCE) == ["next"]


def test_the_executor_gives_what_the_pipeline_gives(scripted_models):
    setup(scripted_models)
    traces = [Trace(question=make_question("Who sang?", f"Al met {name}.", ["Al", name])) for name in ("Bo", "Cy")]
    assert executor().run_batch(traces, SIDE_BY_SIDE, cached=False) == pipeline.run(
        traces, SIDE_BY_SIDE, scripted_models
    )
    finished = pipeline.finish(traces[0], SIDE_BY_SIDE, scripted_models)
    assert executor().result(Typed(traces[:1], SIDE_BY_SIDE)) == [finished]
    assert [flag.flagged for flag in executor().flag(["Why are they so?", "Hello"])] == [True, False]
    assert 1 <= executor().batch_size(SIDE_BY_SIDE) <= scripted_models.profile.batch
