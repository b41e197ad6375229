"""Requests that were acknowledged before they were carried out. Everything here blocks."""

import json
import logging
import secrets
import time
from pathlib import Path

from bot.config.workspace import Workspace
from bot.slack.drawing.blocks import Json
from bot.store import disk

log = logging.getLogger(__name__)

VERSION = 1


class Inbox:
    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.paths.artifacts / "slack_inbox"

    def keep(self, payload: Json) -> Path:
        kept = {key: value for key, value in payload.items() if key not in ("token", "message")}
        path = self._folder / f"{time.time_ns()}-{secrets.token_hex(4)}.json"
        with disk.reporting():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            disk.replace(path, json.dumps({"v": VERSION, "payload": kept}).encode())
            disk.sync(self._folder)
        return path

    def waiting(self) -> list[tuple[Path, Json]]:
        """Oldest first. A file that cannot be read is left where it is."""
        found = []
        for path in sorted(self._folder.glob("*.json")):
            try:
                saved = json.loads(path.read_bytes())
                if saved["v"] != VERSION:
                    raise ValueError("it needs another version of Thoth")
                found.append((path, dict(saved["payload"])))
            except (OSError, ValueError, KeyError, TypeError) as error:
                log.warning("The saved request %s was not carried out: %s", path, error)
        return found
