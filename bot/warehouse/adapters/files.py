"""What the engines that read one file have in common."""

from pathlib import Path

from bot.warehouse.adapters.base import Unreachable


def require(path: Path) -> None:
    """The drivers report these cases vaguely, or not at all."""
    try:
        with path.open("rb") as file:
            empty = not file.read(1)
    except FileNotFoundError:
        raise Unreachable(f"the file {path} does not exist") from None
    except OSError as error:
        raise Unreachable(f"the file {path} cannot be read ({error.strerror})") from None
    if empty and not path.with_name(path.name + "-wal").exists():
        raise Unreachable(f"the file {path} is empty")


def stamp(path: Path, log_suffix: str) -> object | None:
    """Changes with any write to the file or to its write-ahead log."""
    try:
        files = [path, *(log for log in [Path(f"{path}{log_suffix}")] if log.exists())]
        return [(s.st_ino, s.st_size, s.st_mtime_ns) for s in map(Path.stat, files)]
    except OSError:
        return None
