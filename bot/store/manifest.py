"""`session_manifest.yaml`: a session's name, asker and Slack thread."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

import yaml
from pydantic import AwareDatetime

from bot.files import atomic
from bot.files.text import decode
from bot.workflow.records import Frozen
from bot.workflow.state import Status

MANIFEST = "session_manifest.yaml"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Thread(Frozen):
    channel: str
    ts: str
    private: bool = False
    """In a private channel or a direct message."""


class Manifest(Frozen):
    version: Literal[1] = 1
    id: str
    name: str
    question: str
    asker: str
    workspace: str
    thread: Thread | None = None
    follows: str | None = None
    status: Status = "open"
    """A copy of the ledger's status, for people and their scripts."""
    archived: bool = False
    group: str | None = None
    created_at: AwareDatetime
    updated_at: AwareDatetime


def read_manifest(folder: Path) -> Manifest:
    data = atomic.read(folder / MANIFEST)
    if data is None:
        raise atomic.Damaged(f"{MANIFEST} is missing")
    return _parsed(data)


@lru_cache(maxsize=64)
def _parsed(data: bytes) -> Manifest:
    try:
        fields = yaml.load(decode(data, MANIFEST), _LOADER)
        if isinstance(fields, dict) and fields.get("version", 1) != 1:
            raise atomic.Damaged(f"{MANIFEST} has a format version that needs a newer Thoth")
        return Manifest.model_validate(fields)
    except atomic.Damaged:
        raise
    except Exception:  # a tag such as `!!bool` makes PyYAML raise errors of any kind
        raise atomic.Damaged(f"{MANIFEST} is not a valid manifest") from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    fields = manifest.model_dump(mode="json")
    text = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True)
    if yaml.load(text, _LOADER) != fields:
        # Unescaped, some line separators change when they are read back.
        text = yaml.safe_dump(fields, sort_keys=False)
    atomic.replace(folder / MANIFEST, text.encode())
