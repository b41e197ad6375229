"""Writing files so that a crash leaves the old content or the new, never a part.

They may hold rows, so they get the audit log's mode: only the owner and the group can read them.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bot.errors import InputError, OutsideError
from bot.files.text import staging
from bot.files.text import sync as sync
from bot.phrases import phrase

FILE_MODE = 0o640


class Damaged(InputError):
    """A session's files are not as Thoth left them."""


def replace(path: Path, data: bytes, *, durable: bool = True) -> None:
    with staging(path, durable=durable) as temporary, open(temporary, "wb", opener=private) as file:
        file.write(data)


def private(path: str, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(path, flags, FILE_MODE)


def restrict(path: Path) -> None:
    """Close a file, or a folder and all in it, to other users, as far as that is permitted.

    A folder is closed last, so one that is closed already needs no further look.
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
