"""A session's documents: every version under its hash, and the current ones under their names."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.store import disk

_VERSION = re.compile(r"[0-9a-f]{64}\.\w+")


def content_hash(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Documents:
    folder: Path

    def path(self, file: str) -> Path:
        if not _VERSION.fullmatch(file):
            raise disk.Damaged(f"the ledger names a document {file!r}, which is no hash")
        return self.folder / "versions" / file

    def keep(self, files: Mapping[str, bytes | Path]) -> None:
        """Store contents under their hash names. A path is moved."""
        if not files:
            return
        (self.folder / "versions").mkdir(exist_ok=True)
        for file, content in files.items():
            if isinstance(content, Path):
                disk.sync(content)
                content.replace(self.path(file))
            elif disk.read(self.path(file)) != content:
                disk.replace(self.path(file), content)
        disk.sync(self.folder / "versions")

    def read(self, file: str) -> bytes:
        content = disk.read(self.path(file))
        if content is None or content_hash(content) != self.path(file).stem:
            raise disk.Damaged(self.fault(file) or f"versions/{file} is being changed")
        return content

    def fault(self, file: str) -> str | None:
        path = self.path(file)
        if not path.is_file():
            return f"versions/{file} is missing"
        return None if content_hash(path) == path.stem else f"versions/{file} was changed"

    def publish(self, named: Mapping[str, str | None]) -> None:
        """Give each name its current version, or remove it. A person's own edit is set aside."""
        for name, file in named.items():
            path = self.folder / name
            present = disk.read(path)
            if present is not None:
                found = content_hash(present)
                if file and file.startswith(found):
                    continue
                if present and not self.path(found + path.suffix).exists():
                    (self.folder / "set_aside").mkdir(exist_ok=True)
                    path.replace(self.folder / "set_aside" / f"{found[:12]}-{path.name}")
            if file:
                path.parent.mkdir(parents=True, exist_ok=True)
                disk.replace(path, self.read(file), durable=False)
            else:
                path.unlink(missing_ok=True)
                with suppress(OSError):  # up to the first folder that is not empty
                    for parent in Path(name).parents[:-1]:
                        (self.folder / parent).rmdir()

    def faults(self, files: Iterable[str], named: Mapping[str, str | None]) -> list[str]:
        found = [fault for file in dict.fromkeys(files) if (fault := self.fault(file))]
        for name, file in named.items():
            present = disk.read(self.folder / name)
            if file and present is None:
                found.append(f"{name} is missing")
            elif present is not None and not (file or "").startswith(content_hash(present)):
                found.append(f"{name} is not the version that the ledger names")
        return found
