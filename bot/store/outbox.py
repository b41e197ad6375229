"""The outbox file: a line for each append to the ledger, holding the messages that it caused."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.files import atomic

_OUTBOX = "outbox.jsonl"
_VERSION = 1


@dataclass(frozen=True)
class Outbox:
    folder: Path

    def add(self, seq: int, messages: Sequence[dict[str, Any]]) -> None:
        line = json.dumps({"v": _VERSION, "seq": seq, "messages": messages}).encode()
        with open(self.folder / _OUTBOX, "ab", opener=atomic.private) as file:
            # The leading break keeps this line apart from any that a crash left unfinished.
            file.write(b"\n" + line if file.tell() else line)

    def read(self) -> dict[int, list[dict[str, Any]]]:
        """The messages of each append, by its last record's number. Damaged lines are skipped."""
        return dict(self._batches())

    def _batches(self) -> Iterator[tuple[int, list[dict[str, Any]]]]:
        for line in (atomic.read(self.folder / _OUTBOX) or b"").split(b"\n"):
            try:
                batch = json.loads(line)
                if batch["v"] == _VERSION and isinstance(batch["seq"], int):
                    yield batch["seq"], list(batch["messages"])
            except (ValueError, KeyError, TypeError, RecursionError):
                continue
