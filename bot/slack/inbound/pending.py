"""Requests that were acknowledged before they were carried out."""

import json
import logging
import os
import random
import time
from collections.abc import Sequence
from pathlib import Path

from bot.config.workspace import Workspace
from bot.files import atomic
from bot.review.nonblocking import nonblocking
from bot.slack.render.blocks import Json

log = logging.getLogger(__name__)

VERSION = 1
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL


def inbox_of(workspace: Workspace) -> Path:
    return workspace.paths.artifacts / "slack_inbox"


def keep(inbox: Path, payloads: Sequence[Json]) -> Path:
    """Saves requests in one file, with few system calls, since each lets other threads run."""
    path, data = inbox / f"{time.time_ns()}-{random.getrandbits(32):08x}.json", _encoded(payloads)
    with atomic.reporting():
        try:
            descriptor = os.open(path, _NEW_FILE, 0o600)
        except FileNotFoundError:
            inbox.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor = os.open(path, _NEW_FILE, 0o600)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
            os.fsync(descriptor)
            atomic.sync(inbox)
        except OSError:
            path.unlink()
            raise
        finally:
            os.close(descriptor)
    return path


@nonblocking
def leave(path: Path, payloads: Sequence[Json]) -> None:
    """Rewrites the file with the requests that remain, or deletes it."""
    with atomic.reporting():
        if payloads:
            atomic.replace(path, _encoded(payloads))
        else:
            path.unlink(missing_ok=True)


@nonblocking
def waiting(inbox: Path) -> list[tuple[Path, list[Json]]]:
    """Reads the saved requests, oldest first. An unreadable file is left in place."""
    found = []
    for path in sorted(inbox.glob("*.json")):
        try:
            if not (data := path.read_bytes()):
                path.unlink()  # It was never written, and so never acknowledged.
                continue
            saved = json.loads(data)
            if saved["v"] != VERSION:
                raise ValueError("it needs another version of Thoth")
            found.append((path, [dict(payload) for payload in saved["payloads"]]))
        except (OSError, ValueError, KeyError, TypeError) as error:
            log.warning("The saved requests in %s were not carried out: %s", path, error)
    return found


def _encoded(payloads: Sequence[Json]) -> bytes:
    kept = [{k: v for k, v in p.items() if k not in ("token", "message")} for p in payloads]
    return json.dumps({"v": VERSION, "payloads": kept}).encode()
