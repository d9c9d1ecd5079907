"""Models whose results are kept on disk, by model, prompt and settings."""

import hashlib
import json
import logging
import sqlite3
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import numpy as np

from decap.models.protocols import Decoding, Inspectable, Request, Scorer, State, Unscored, Writer, Written

log = logging.getLogger(__name__)

_FORMAT = 3
_NOT_DAMAGE = {
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM, sqlite3.SQLITE_READONLY),
}


class Store:
    """A table of JSON values. A damaged one heals and a full one is passed over; `has_failed` tells of either."""

    def __init__(self, path: Path) -> None:
        self.path, self.has_failed = path, False

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        """A value that no longer matches its checksum counts as missing."""
        found = self._run("SELECT key, value, checksum FROM checked WHERE key = ?", [(key,) for key in keys])
        return {key: json.loads(value) for key, value, checksum in found if checksum == _checksum(key, value)}

    def put(self, values: dict[str, Any]) -> None:
        rows = [(key, json.dumps(value).encode()) for key, value in values.items()]
        self._run("REPLACE INTO checked VALUES (?, ?, ?)", [(*row, _checksum(*row)) for row in rows])

    def delete(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    def _run(self, statement: str, rows: Sequence[tuple[Any, ...]]) -> list[tuple[str, bytes, int]]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute("CREATE TABLE IF NOT EXISTS checked (key TEXT PRIMARY KEY, value BLOB, checksum INTEGER)")
                return [found for row in rows for found in db.execute(statement, row)]
        except (sqlite3.Error, OSError, UnicodeError) as error:
            if isinstance(error, OSError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_DAMAGE:
                if not self.has_failed:
                    log.warning("%s cannot be used (%s), so results are not saved in it.", self.path, error)
            else:
                log.warning("%s was damaged, and starts afresh.", self.path.name)
                self.delete()
            self.has_failed = True
        return []


class CachedScorer:
    def __init__(self, model: Scorer, store: Store) -> None:
        self.model, self.store, self.fingerprint = model, store, model.fingerprint

    def unreadable(self, text: str) -> str:
        return self.model.unreadable(text)

    def score(self, prompts: Sequence[str | Request], replies: Sequence[Sequence[str]]) -> list[list[float]]:
        keys = [_key(self.fingerprint, prompt, list(reply)) for prompt, reply in zip(prompts, replies, strict=True)]
        stored = self.store.get(keys)
        known = {key: Unscored(**row) if isinstance(row, dict) else row for key, row in stored.items()}
        if missing := list({key: i for i, key in enumerate(keys) if key not in known}.values()):
            for row, scores in self._each([prompts[i] for i in missing], [replies[i] for i in missing]):
                known[key := keys[missing[row]]] = scores
                if not isinstance(scores, Unscored):
                    self.store.put({key: scores})
                elif not scores.error:
                    self.store.put({key: {"text": scores.text, "replies": list(replies[missing[row]])}})
        return [known[key] for key in keys]

    def _each(self, prompts: list[str | Request], replies: list[Sequence[str]]) -> Iterator[tuple[int, list[float]]]:
        """A model that can fail half-way through gives its scores one at a time, and each is kept at once."""
        if hasattr(self.model, "score_each"):
            return self.model.score_each(prompts, replies)
        return enumerate(self.model.score(prompts, replies))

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
            if written.finished and not written.error:
                self.store.put({keys[missing[row]]: asdict(written)})
            yield missing[row], written


def _key(*parts: Any) -> str:
    return hashlib.sha256(json.dumps([_FORMAT, parts], default=asdict).encode()).hexdigest()


def _checksum(key: str, value: object) -> int:
    return zlib.crc32(f"{key}{value!r}".encode())
