"""Reads text as editors really save it, and replaces files without a half-written moment."""

import codecs
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.errors import InputError, OutsideError

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_BINARY = re.compile("[\x00-\x08\x0e-\x1a]")
_UTF8_LETTER = re.compile(rb"[\xc3-\xd1][\x80-\xbf]|[\xe1-\xef][\x80-\xbf]{2}")


def decode(data: bytes, what: str) -> str:
    """Text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Cannot read {what}: line {line} is not valid text. Save it as UTF-8."
        ) from None
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if _BINARY.search(text):
        raise InputError(f"Cannot read {what}: it is not plain text. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[::2].count(0), data[1::2].count(0)
    if max(even, odd) > len(data) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        # Damaged UTF-8 must fail: as Windows-1252, its sound letters would be garbled in silence.
        return "utf-8" if _UTF8_LETTER.search(data) else "cp1252"
    return "utf-8"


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
def staging(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a temporary name, whose file takes the place of `path` if the block succeeds.

    Without `durable` a power cut may lose it, which suits only what can be derived again.
    """
    # Cut, so that the longest name that a file system allows still has a temporary one.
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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """`staging` for a file that people look after: a link to it and its permissions stay."""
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
