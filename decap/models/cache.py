"""Models whose results are kept on disk, by model, prompt and settings."""

import hashlib
import json
import logging
import sqlite3
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import numpy as np

from decap.models.protocols import Decoding, Inspectable, Request, Scorer, State, Writer, Written

log = logging.getLogger(__name__)


class Store:
    """A table of JSON values. It only saves time, so a damaged or full one is passed over with a warning."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        found = self._run("SELECT key, value FROM results WHERE key = ?", [(key,) for key in keys])
        return {key: json.loads(value) for key, value in found}

    def put(self, values: dict[str, Any]) -> None:
        self._run("REPLACE INTO results VALUES (?, ?)", [(key, json.dumps(value)) for key, value in values.items()])

    def _run(self, statement: str, rows: Sequence[tuple[str, ...]]) -> list[tuple[str, str]]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value TEXT)")
                return [found for row in rows for found in db.execute(statement, row)]
        except (sqlite3.OperationalError, OSError) as error:
            log.warning("The step cache cannot be used (%s): free some space or set DECAP_CACHE_DIR.", error)
        except sqlite3.DatabaseError:
            log.warning("The step cache was damaged, and starts afresh.")
            self.path.unlink(missing_ok=True)
        return []


class CachedScorer:
    def __init__(self, model: Scorer, store: Store) -> None:
        self.model, self.store, self.fingerprint = model, store, model.fingerprint

    def unreadable(self, text: str) -> str:
        return self.model.unreadable(text)

    def score(self, prompts: Sequence[str | Request], replies: Sequence[Sequence[str]]) -> list[list[float]]:
        keys = [_key(self.fingerprint, prompt, list(reply)) for prompt, reply in zip(prompts, replies, strict=True)]
        known = self.store.get(keys)
        if missing := {key: i for i, key in enumerate(keys) if key not in known}:
            scores = self.model.score([prompts[i] for i in missing.values()], [replies[i] for i in missing.values()])
            self.store.put(fresh := dict(zip(missing, scores, strict=True)))
            known |= fresh
        return [known[key] for key in keys]

    def inspect(self, requests: Sequence[Request], layers: Sequence[int]) -> list[State]:
        keys = [_key(self.fingerprint, asdict(request), list(layers)) for request in requests]
        known = self.store.get(keys)
        if missing := {key: request for key, request in zip(keys, requests, strict=True) if key not in known}:
            states = cast(Inspectable, self.model).inspect(list(missing.values()), layers)
            fresh = {key: b64encode(state.tobytes()).decode() for key, state in zip(missing, states, strict=True)}
            self.store.put(fresh)
            known |= fresh
        return [np.frombuffer(b64decode(known[key]), np.float32).reshape(len(layers), -1) for key in keys]


class CachedWriter:
    def __init__(self, model: Writer, store: Store) -> None:
        self.model, self.store, self.fingerprint = model, store, model.fingerprint

    def write(self, requests: Sequence[Request], decoding: Decoding) -> Iterator[tuple[int, Written]]:
        keys = [_key(self.fingerprint, asdict(request), asdict(decoding)) for request in requests]
        known = self.store.get(keys)
        yield from ((i, Written(**known[key])) for i, key in enumerate(keys) if key in known)
        missing = [i for i, key in enumerate(keys) if key not in known]
        for row, written in self.model.write([requests[i] for i in missing], decoding):
            if written.finished:
                self.store.put({keys[missing[row]]: asdict(written)})
            yield missing[row], written


def _key(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=asdict).encode()).hexdigest()
