"""Helpers for the adapters that read one file."""

from pathlib import Path
from urllib.parse import unquote

from bot.config.workspace import Workspace
from bot.warehouse.adapters.base import Unreachable


def database_file(workspace: Workspace) -> Path:
    """The file that the URL names. Its options are ignored: none may loosen the session."""
    rest = workspace.database.url.get_secret_value().strip().partition("://")[2]
    return Path(unquote(rest.removeprefix("/").partition("?")[0])).absolute()


def require(path: Path) -> None:
    """Raises `Unreachable` for a missing, unreadable or empty file, as the drivers do not."""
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
    """A value that changes with any write to the file or to its write-ahead log."""
    try:
        files = [path, *(log for log in [Path(f"{path}{log_suffix}")] if log.exists())]
        return [(s.st_ino, s.st_size, s.st_mtime_ns) for s in map(Path.stat, files)]
    except OSError:
        return None
