"""A lock between processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.errors import OutsideError
from bot.phrases import Phrase

_WAIT_SECONDS = 30


@contextmanager
def file_lock(path: Path, busy: Phrase | str) -> Iterator[None]:
    """Hold the lock, or raise `OutsideError(busy)` after waiting for it. Not reentrant."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(path, timeout=_WAIT_SECONDS).acquire(poll_interval=0.01)
    except Timeout:
        raise OutsideError(busy) from None
    with held:
        yield
