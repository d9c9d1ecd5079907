import multiprocessing
import re
import threading
from pathlib import Path

import pytest

import decap
from decap.core.locks import fork_safe


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.parametrize("kind", [threading.Lock, threading.RLock, threading.Condition])
def test_a_lock_that_another_thread_holds_opens_in_a_forked_child_and_only_there(kind):
    lock, held, done = fork_safe(kind()), threading.Event(), threading.Event()

    def hold():
        with lock:
            held.set()
            done.wait()

    def take():
        assert lock.acquire(blocking=False)

    threading.Thread(target=hold, daemon=True).start()
    held.wait()
    child = multiprocessing.get_context("fork").Process(target=take)
    child.start()
    child.join()
    still_held = not lock.acquire(blocking=False)
    done.set()
    assert child.exitcode == 0 and still_held


def test_every_lock_in_the_package_is_fork_safe():
    bare = re.compile(r"(?<![\w.])(?<!fork_safe\()(threading\.)?(R?Lock|Condition|(Bounded)?Semaphore)\(")
    sources = Path(decap.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if bare.search(path.read_text(encoding="utf-8"))] == []
