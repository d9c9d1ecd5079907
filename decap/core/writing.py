"""Writing files: whole or not at all, and never over something of the user's."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from decap.core.errors import DecapError
from decap.core.paths import cache_dir


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` when the block ends. On an error, `path` stays as it was."""
    real = path.resolve()
    draft = real.parent / f".{secrets.token_hex(6)}.part{real.suffix}"
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with suppress(OSError):
            shutil.copymode(real, draft)
        draft.replace(real)
    except OSError as error:
        raise DecapError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


@contextmanager
def claim(path: Path | None, owner: object, overwrite: bool, reads: Iterable[str | Path | None] = ()) -> Iterator[None]:
    """The rule for a command's output, around the block that writes it.

    Without `overwrite`, a file is replaced only if the same `owner` wrote it and nobody has changed it since. The owner
    is the command with all that its output is made from, such as ("score", source, layout). A file that the command
    `reads` is never replaced.
    """
    if path is not None:
        check_output(path, reads)
        if not (overwrite or is_replaceable(path, owner)):
            raise DecapError(
                f"{path} is there already, and is not this command's own unchanged output. "
                "Choose another name, or pass --overwrite."
            )
    yield
    if path is not None:
        with suppress(OSError, DecapError):  # Without a receipt, the next run asks for --overwrite.
            write_whole(_receipt(path, owner), b"")


def is_replaceable(path: Path, owner: object) -> bool:
    """Whether nothing is there but `owner`'s unchanged output."""
    return not path.is_file() or not path.stat().st_size or _receipt(path, owner).exists()


def check_output(path: Path, reads: Iterable[str | Path | None] = ()) -> None:
    """Refuse, before any work, a place that cannot be written or that holds the command's input."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if (path.exists() and not path.is_file()) or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise DecapError(f"Cannot write {path}: name a file in a folder that can be written to.")
    if path.exists() and any(read and Path(read).exists() and path.samefile(read) for read in reads):
        raise DecapError(f"That would overwrite {path}, which this command reads: choose another name.")


def _receipt(path: Path, owner: object) -> Path:
    """An empty file in the cache, whose name is a digest of who wrote what."""
    try:
        with path.open("rb") as content:
            digest = hashlib.file_digest(content, lambda: hashlib.sha256(os.fsencode(str(owner))))
    except OSError as error:
        raise DecapError(f"Cannot read {path}, so it is left alone: {error.strerror}.") from None
    return cache_dir() / "written" / digest.hexdigest()
