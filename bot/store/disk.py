"""Writing files so that a crash leaves the old content or the new, never a part."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.config.textfiles import staging
from bot.config.textfiles import sync as sync
from bot.errors import InputError, OutsideError
from bot.phrases import phrase


class Damaged(InputError):
    """A session's files are not as Thoth left them."""


def replace(path: Path, data: bytes, *, durable: bool = True) -> None:
    with staging(path, durable=durable) as temporary:
        temporary.write_bytes(data)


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
