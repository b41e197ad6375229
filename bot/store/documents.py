"""A session's documents: every version under its hash, and the current ones under their names."""

import hashlib
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from bot.files import atomic

_VERSION = re.compile(r"[0-9a-f]{64}\.\w+")
_LARGE = 100_000
_COARSEST_TICK_SECONDS = 2


def content_hash(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _cached_hash(path: Path) -> str:
    """Hash a file, reusing a large file's hash while its size and times are unchanged."""
    seen = path.stat()
    if seen.st_size < _LARGE:
        return content_hash(path.read_bytes())
    # A second write within the same tick of the file system's clock would leave no trace.
    if time.time() - seen.st_ctime < _COARSEST_TICK_SECONDS:
        return content_hash(path)
    return _hash_as_of(path, (seen.st_ino, seen.st_size, seen.st_mtime_ns, seen.st_ctime_ns))


@lru_cache(maxsize=1024)
def _hash_as_of(path: Path, stamp: tuple[int, ...]) -> str:
    return content_hash(path)


@dataclass(frozen=True)
class Documents:
    folder: Path

    def path(self, file: str) -> Path:
        if not _VERSION.fullmatch(file):
            raise atomic.Damaged(f"the ledger names a document {file!r}, which is no hash")
        return self.folder / "versions" / file

    def keep(self, files: Mapping[str, bytes | Path]) -> None:
        """Store contents under their hash names. A path is moved."""
        if not files:
            return
        (self.folder / "versions").mkdir(exist_ok=True)
        for file, content in files.items():
            if isinstance(content, Path):
                atomic.restrict(content)
                atomic.sync(content)
                content.replace(self.path(file))
            elif atomic.read(self.path(file)) != content:
                atomic.replace(self.path(file), content)
        atomic.sync(self.folder / "versions")

    def read(self, file: str) -> bytes:
        content = atomic.read(self.path(file))
        if content is None or content_hash(content) != self.path(file).stem:
            raise atomic.Damaged(self.fault(file) or f"versions/{file} is being changed")
        return content

    def fault(self, file: str, *, thorough: bool = True) -> str | None:
        """Say what is wrong with a version, if anything. `thorough` ignores cached hashes."""
        try:
            path = self.path(file)
        except atomic.Damaged as error:
            return str(error)
        if not path.is_file():
            return f"versions/{file} is missing"
        found = content_hash(path) if thorough else _cached_hash(path)
        return None if found == path.stem else f"versions/{file} was changed"

    def publish(self, named: Mapping[str, str | None]) -> None:
        """Copy each current version to its name, or remove it. Manual edits go to `set_aside/`."""
        for name, file in named.items():
            path = self.folder / name
            present = atomic.read(path)
            if present is not None:
                found = content_hash(present)
                if file and file.startswith(found):
                    continue
                if present and not self.path(found + path.suffix).exists():
                    (self.folder / "set_aside").mkdir(exist_ok=True)
                    path.replace(self.folder / "set_aside" / f"{found[:12]}-{path.name}")
            if file:
                path.parent.mkdir(parents=True, exist_ok=True)
                atomic.replace(path, self.read(file), durable=False)
            else:
                path.unlink(missing_ok=True)
                with suppress(OSError):  # up to the first folder that is not empty
                    for parent in Path(name).parents[:-1]:
                        (self.folder / parent).rmdir()

    def faults(self, files: Iterable[str], named: Mapping[str, str | None]) -> list[str]:
        found = [fault for file in dict.fromkeys(files) if (fault := self.fault(file))]
        for name, file in named.items():
            present = atomic.read(self.folder / name)
            if file and present is None:
                found.append(f"{name} is missing")
            elif present is not None and not (file or "").startswith(content_hash(present)):
                found.append(f"{name} is not the version that the ledger names")
        return found
