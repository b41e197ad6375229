"""Reads and writes the text files that people edit."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.errors import InputError, OutsideError
from bot.files.atomic import staging

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def decode(data: bytes, what: str) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252, and turn every line ending into `\\n`."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    refusal = InputError(f"Cannot read {what}: it is not plain text. Save it as UTF-8.")
    if found["encoding"] is None:
        raise refusal
    try:
        text = io.TextIOWrapper(io.BytesIO(data), found["encoding"]).read()
    except UnicodeError:
        raise refusal from None
    if "\0" in text:
        raise refusal
    return text


def read_text(path: Path, what: str = "file", limit: int = 1_000_000) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"The {what} {path} does not exist. Check its path.") from None
    except IsADirectoryError:
        raise InputError(f"The {what} {path} is a folder. Name a file.") from None
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"The path of the {what} is not valid.") from None
    if len(data) > limit:
        raise InputError(f"The {what} {path} is larger than the limit of {limit:,} bytes.")
    return decode(data, f"the {what} {path}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Like `staging`, but keep the file's permissions and any symbolic link to it."""
    target = path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with staging(target) as temporary:
            yield temporary
            if target.exists():
                temporary.chmod(target.stat().st_mode)
    except OSError as error:
        raise OutsideError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")
