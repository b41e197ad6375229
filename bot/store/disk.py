"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.errors import InputError, OutsideError
from bot.phrases import phrase


class Damaged(InputError):
    """A session's files are not as Thoth left them."""


def replace(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Without `durable` a power cut may lose it, which suits only what can be derived again."""
    temporary = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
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
