"""Public files: read from DECAP_DATA_DIR, else from the cache, else downloaded. Every one is checked by hash."""

import csv
import errno
import hashlib
import os
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from decap.core.errors import DecapError
from decap.core.locks import fork_safe
from decap.core.paths import ASSETS, cache_dir

CONNECT_SECONDS = 4.0
STALL_SECONDS = 15.0
RETRY_SECONDS = 300.0


class Unavailable(DecapError):
    """A public file cannot be had just now. Built-in data may stand in for it."""


@dataclass(frozen=True)
class Source:
    """A pinned file. Where `sha256` is empty, only the git blob hash is known."""

    file: str
    url: str
    git_blob_sha1: str
    sha256: str = ""


# When and why a host or a URL last failed, so that each prompt does not wait for the same time-out.
_failures: dict[str, tuple[float, str]] = {}
_downloading = fork_safe(threading.Lock())


@cache
def sources() -> dict[str, Source]:
    with (ASSETS / "sources.tsv").open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    return {row["file"]: Source(row["file"], row["url"], row["git_blob_sha1"], row["sha256"]) for row in rows}


def fetch(file: str) -> Path:
    """A checked local copy of a file named in sources.tsv."""
    source = _source(file)
    if path := _local(source):
        return path
    with _downloading:
        return _local(source) or _download(source)


def available(file: str) -> bool:
    """Whether a good copy is already on this machine. Never uses the network."""
    return _local(_source(file)) is not None


def sha256(file: str) -> str:
    """The file's SHA-256. Only a file that is pinned by its git blob hash alone has to be fetched for it."""
    return _source(file).sha256 or hashlib.sha256(fetch(file).read_bytes()).hexdigest()


def _source(file: str) -> Source:
    if file not in sources():
        raise DecapError(f'"{file}" is not one of the public files in sources.tsv.')
    return sources()[file]


def _users_copy(source: Source) -> Path | None:
    folder = os.environ.get("DECAP_DATA_DIR")
    return Path(folder).expanduser() / source.file if folder else None


def _cached_copy(source: Source) -> Path:
    return cache_dir() / "data" / source.file


def _local(source: Source) -> Path | None:
    return next((path for path in (_users_copy(source), _cached_copy(source)) if path and _good(path, source)), None)


def _good(path: Path, source: Source) -> bool:
    try:
        status = path.stat()
        return _matches(path, source, (status.st_size, status.st_mtime_ns))
    except OSError:
        return False


@lru_cache(maxsize=256)
def _matches(path: Path, source: Source, _version: tuple[int, int]) -> bool:
    data = path.read_bytes()
    if source.sha256:
        return hashlib.sha256(data).hexdigest() == source.sha256
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest() == source.git_blob_sha1


def _download(source: Source) -> Path:
    if os.environ.get("DECAP_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        raise _unavailable(source, "DECAP_OFFLINE is set")
    host = urlsplit(source.url).netloc
    for key in (host, source.url):
        if key in _failures and time.monotonic() - _failures[key][0] < RETRY_SECONDS:
            raise _unavailable(source, _failures[key][1])

    key, target = source.url, _cached_copy(source)
    try:
        if not _reachable(source.url):
            key, reason = host, f"{host} cannot be reached"
        elif _transfer(source, target):
            return target
        else:
            reason = "the download does not match its pinned hash"
    except OSError as error:  # The errors of `requests` are OSErrors too, without an errno.
        if error.errno is not None:
            full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            cause, cure = ("the disk is full", "Free some space") if full else (error.strerror, "Make it writable")
            raise Unavailable(
                f"Cannot save {source.file} in {cache_dir()}: {cause}. {cure}, or set DECAP_CACHE_DIR elsewhere."
            ) from None
        status = getattr(getattr(error, "response", None), "status_code", None)
        reason = f"the server answered {status}" if status else "the transfer was cut off"
    _failures[key] = (time.monotonic(), reason)
    raise _unavailable(source, reason)


def _reachable(url: str) -> bool:
    """Asked on a thread, because a socket's time-out does not cover a name look-up that hangs."""
    import pooch

    answered: Future[bool] = Future()

    def ask() -> None:
        try:
            pooch.HTTPDownloader(timeout=CONNECT_SECONDS)(url, None, None, check_only=True)
            answered.set_result(True)
        except OSError:
            answered.set_result(False)

    threading.Thread(target=ask, daemon=True).start()
    try:
        return answered.result(CONNECT_SECONDS)
    except TimeoutError:
        return False


def _transfer(source: Source, target: Path) -> bool:
    """Whether the file came whole. pooch checks a SHA-256, but knows no git blob hash."""
    import pooch

    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    print(f"Downloading {source.file}", file=sys.stderr)
    pooch.get_logger().setLevel("WARNING")
    download = pooch.HTTPDownloader(progressbar=True, chunk_size=2**16, timeout=(CONNECT_SECONDS, STALL_SECONDS))
    with suppress(ValueError):
        pooch.retrieve(source.url, source.sha256 or None, target.name, target.parent, downloader=download)
    if not (good := _good(target, source)):
        target.unlink(missing_ok=True)
    return good


def _unavailable(source: Source, reason: str) -> Unavailable:
    if (copy := _users_copy(source)) and copy.exists():
        reason = f"the copy in DECAP_DATA_DIR does not match its pinned hash, and {reason}"
    return Unavailable(
        f"Cannot get {source.file}: {reason}. Try again with a network, or set DECAP_DATA_DIR to a folder with it."
    )
