"""Locks that are open in a forked child. The thread that held one at the fork does not exist there to release it."""

import os
from typing import Any, TypeVar
from weakref import WeakSet

Lock = TypeVar("Lock")

_locks: WeakSet[Any] = WeakSet()


def fork_safe(lock: Lock) -> Lock:
    """Takes a Lock, an RLock or a Condition. Every one that decap makes goes through here."""
    _locks.add(lock)
    return lock


def _renew() -> None:
    for lock in _locks:
        lock._at_fork_reinit()  # as `logging` and `concurrent.futures` do for their own


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_renew)
