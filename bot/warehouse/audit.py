"""The workspace's audit log: one JSON object a line, only ever appended to."""

import json
import os
from datetime import UTC, datetime

from bot.config.workspace import Workspace
from bot.errors import OutsideError
from bot.files.atomic import private
from bot.phrases import phrase


class AuditLog:
    def __init__(self, workspace: Workspace) -> None:
        self.path = workspace.paths.artifacts / "audit.jsonl"
        self._workspace = workspace.name

    def write(self, event: str, **fields: object) -> None:
        """Append a line. Fields must hold no secret and no value from a row."""
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        record = {"v": 1, "time": now, "workspace": self._workspace, "event": event, **fields}
        line = json.dumps(record, default=str).encode() + b"\n"
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # One write in append mode, so that the lines of several processes never mix.
            with open(self.path, "a+b", buffering=0, opener=private) as log:
                end = log.seek(0, os.SEEK_END)
                unfinished = end > 0 and os.pread(log.fileno(), 1, end - 1) != b"\n"
                line = b"\n" + line if unfinished else line
                if log.write(line) < len(line):
                    raise OSError("only a part of the line was written")
        except OSError as error:
            raise OutsideError(
                phrase(
                    "The audit log {path} cannot be written ({cause}). "
                    "Ask an admin to check the disk and the folder's permissions.",
                    path=str(self.path),
                    cause=error.strerror or str(error),
                )
            ) from None
