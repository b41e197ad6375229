"""Writes files so that a crash leaves the old content or the new, never a part.

They may hold warehouse rows, so only the owner and the group can read them.
"""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bot.errors import InputError, OutsideError
from bot.phrases import phrase

FILE_MODE = 0o640


class Damaged(InputError):
    """A session's files are not as Thoth left them."""


def replace(path: Path, data: bytes, *, durable: bool = True) -> None:
    with staging(path, durable=durable) as temporary, open(temporary, "wb", opener=private) as file:
        file.write(data)


@contextmanager
def staging(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a temporary name, whose file takes the place of `path` if the block succeeds.

    Without `durable` a power cut may lose the file, so use that only for derived data.
    """
    # The name is shortened, so that the suffix fits within the file system's limit.
    temporary = path.with_name(f".{path.name[:200]}.{secrets.token_hex(4)}.tmp")
    try:
        yield temporary
        if durable:
            sync(temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Make a file's content, or the names in a folder, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def private(path: str, flags: int) -> int:
    """An `opener` for `open` that creates files with `FILE_MODE`."""
    return os.open(path, flags, FILE_MODE)


def restrict(path: Path) -> None:
    """Remove other users' access to a file, or to a folder and its contents, where permitted.

    A folder is restricted after its contents, so one that is restricted already is skipped.
    """
    with suppress(OSError):
        mode = path.lstat().st_mode
        if stat.S_ISREG(mode) and stat.S_IMODE(mode) & ~FILE_MODE:
            path.chmod(mode & FILE_MODE)
        elif stat.S_ISDIR(mode) and mode & stat.S_IRWXO:
            for child in path.iterdir():
                restrict(child)
            path.chmod(stat.S_IMODE(mode) & ~stat.S_IRWXO)


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


@contextmanager
def reporting() -> Iterator[None]:
    """Turn an `OSError` into a message about the session store."""
    try:
        yield
    except OSError as error:
        raise OutsideError(
            phrase(
                "The session store cannot be used: {cause}. "
                "Check the disk's free space and the folder's permissions, then try again.",
                cause=": ".join(str(part) for part in (error.strerror, error.filename) if part),
            )
        ) from error
