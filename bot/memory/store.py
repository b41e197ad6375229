"""A workspace's memories: one YAML file each, which people may edit and keep in git.

Everything here blocks. A derived copy in the index folder saves parsing unchanged files again.
"""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from bot.config.workspace import Workspace
from bot.config.yaml_file import parse_model, read_yaml_text
from bot.errors import ConfigError, InputError, OutsideError
from bot.files import atomic
from bot.files.lock import file_lock
from bot.files.text import write_text
from bot.memory.record import VERSION, Mark, Memory
from bot.phrases import phrase

PRIVATE = "private"
_SUFFIXES = (".yaml", ".yml")
_CACHE_FORMAT = 2
_LONGEST_ID = 64


class UnknownMemory(InputError):
    def __init__(self, id: str) -> None:
        super().__init__(
            phrase("There is no memory “{id}”. The list of memories shows the ids.", id=id[:80])
        )


@dataclass(frozen=True)
class Contents:
    memories: tuple[Memory, ...] = ()
    """All of them, including retired and private ones."""
    faults: tuple[str, ...] = ()
    """Why each file that is left out cannot be read."""


@dataclass(frozen=True)
class _ParsedFile:
    stamp: str
    found: Memory | str


class MemoryStore:
    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.paths.artifacts / "memory"
        self._cache = workspace.paths.indexes / "memory.json"
        self._guard = threading.RLock()
        self._files: dict[str, _ParsedFile] | None = None
        self._contents = Contents()
        self._names: dict[str, str] = {}

    def read(self) -> Contents:
        """Reads the files that have changed. If none has, it returns the same object as before."""
        with self._guard:
            stamps, first = dict(self._stamps()), self._files is None
            known = self._cached() if self._files is None else self._files
            changed = stamps != {name: read.stamp for name, read in known.items()}
            if changed or first:
                self._files = {
                    name: known[name]
                    if name in known and known[name].stamp == stamp
                    else _ParsedFile(stamp, self._parse(name))
                    for name, stamp in stamps.items()
                }
                self._gather(self._files)
                if changed:
                    self._save_cache(self._files)
            return self._contents

    def get(self, id: str) -> Memory:
        wanted = id.strip().casefold()
        for memory in self.read().memories:
            if memory.id.casefold() == wanted:
                return memory
        raise UnknownMemory(id)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Locks the store. Hold it from reading a memory to writing it. It is not reentrant."""
        busy = phrase("Another Thoth process is changing the memories. Try again shortly.")
        with self._guard:
            try:
                self._cache.parent.mkdir(parents=True, exist_ok=True)
                with file_lock(self._cache.with_suffix(".lock"), busy):
                    yield
            except OSError as error:
                raise self._unusable(error) from error

    def add(self, memory: Memory) -> None:
        """Writes a new memory. An existing file of that name is never overwritten."""
        name = f"{memory.id}.yaml"
        if not any((self.folder / part / name).exists() for part in ("", PRIVATE)):
            self._write(name, memory)

    def mark(self, memory: Memory, key: str, mark: Mark | None) -> Memory:
        """Set `certified` or `retired`. A new mark is appended, so that comments survive."""
        path, marked = self.folder / self._names[memory.id], memory.model_copy(update={key: mark})
        text = _yaml(_fields(marked))
        if mark:
            longer = f"{read_yaml_text(path).rstrip()}\n{_yaml({key: _fields(marked)[key]})}"
            with suppress(ConfigError):
                same = _fields(parse_model(longer, path, Memory)) == _fields(marked)
                text = longer if same else text
        write_text(path, text)
        return marked

    def share(self, memory: Memory, mark: Mark) -> Memory:
        """Makes a private memory public. If a crash leaves both files, the public one counts."""
        old = self._names[memory.id]
        shared = memory.model_copy(update={"private_to": "", "shared": mark})
        self._write(Path(old).name, shared)
        if old != Path(old).name:
            (self.folder / old).unlink()
        return shared

    def _write(self, name: str, memory: Memory) -> None:
        folder = self.folder / PRIVATE if memory.private_to else self.folder
        if memory.private_to and not (folder / ".gitignore").exists():
            write_text(folder / ".gitignore", "*\n")
        write_text(folder / name, _yaml(_fields(memory)))
        atomic.sync(folder)

    def _stamps(self) -> Iterator[tuple[str, str]]:
        for prefix in ("", f"{PRIVATE}/"):
            try:
                entries = sorted(os.scandir(self.folder / prefix), key=lambda entry: entry.name)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                raise self._unusable(error) from error
            for entry in entries:
                if entry.name.lower().endswith(_SUFFIXES) and not entry.name.startswith((".", "~")):
                    stamp = ""
                    with suppress(OSError):
                        seen = entry.stat()
                        stamp = f"{seen.st_ctime_ns} {seen.st_mtime_ns} {seen.st_size}"
                    yield prefix + entry.name, stamp

    def _parse(self, name: str) -> Memory | str:
        path = self.folder / name
        if len(path.stem) > _LONGEST_ID:
            return f"{path}: the name is the memory's id. Shorten it to {_LONGEST_ID} characters."
        try:
            memory = parse_model(read_yaml_text(path), path, Memory)
        except ConfigError as error:
            return str(error)
        # A file in the private folder that names no conversation is shown nowhere.
        place = memory.private_to or (PRIVATE if name != path.name else "")
        return memory.model_copy(update={"id": path.stem, "private_to": place})

    def _gather(self, files: dict[str, _ParsedFile]) -> None:
        memories: dict[str, Memory] = {}
        faults, self._names = [], {}
        for name, read in files.items():
            if isinstance(read.found, str):
                faults.append(read.found)
            elif (first := memories.get(read.found.id.casefold())) is None:
                memories[read.found.id.casefold()] = read.found
                self._names[read.found.id] = name
            elif not (first.shared and read.found.private_to):
                other = self._names[first.id]
                faults.append(f"{self.folder / name} has the same name as {other}. Rename one.")
        self._contents = Contents(tuple(memories.values()), tuple(faults))

    def _cached(self) -> dict[str, _ParsedFile]:
        try:
            version, files = json.loads(self._cache.read_bytes())
            if version != [_CACHE_FORMAT, str(self.folder)]:
                return {}
            return {
                name: _ParsedFile(stamp, Memory.model_validate(it)) for name, stamp, it in files
            }
        except (OSError, ValueError, TypeError):
            return {}

    def _save_cache(self, files: dict[str, _ParsedFile]) -> None:
        rows = [
            (name, read.stamp, {"id": read.found.id, **_fields(read.found)})
            for name, read in files.items()
            if isinstance(read.found, Memory)
        ]
        data = json.dumps([[_CACHE_FORMAT, str(self.folder)], rows]).encode()
        with suppress(OSError):
            self._cache.parent.mkdir(parents=True, exist_ok=True)
            atomic.replace(self._cache, data, durable=False)

    def _unusable(self, error: OSError) -> OutsideError:
        return OutsideError(
            phrase(
                "The memories in {folder} cannot be used: {cause}. "
                "Check the disk's free space and the folder's permissions, then try again.",
                folder=str(self.folder),
                cause=error.strerror or str(error),
            )
        )


def _fields(memory: Memory) -> dict[str, Any]:
    fields = memory.model_dump(mode="json", exclude={"version", "rule"}, exclude_defaults=True)
    return {"version": VERSION, **fields}


class _Dumper(yaml.SafeDumper):
    """Writes text of several lines, such as SQL, as a block, which reads and diffs well."""


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    # Unescaped, these do not come back as they went in.
    fragile = any(character in text for character in "\x85\u2028\u2029\xa0\t")
    style = '"' if fragile else "|" if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def _yaml(fields: dict[str, Any]) -> str:
    return yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
