"""The ledger file, and the head file that names its last record so that truncation shows."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bot.files import atomic
from bot.store.outbox import Outbox
from bot.workflow.records import Chain, Record, read_chain, to_line

LEDGER = "review_decisions.jsonl"
_HEAD = "ledger_head"
_HEAD_START = re.compile(rb"1 (\d{1,9})\b(?: ([0-9a-f]{0,64}))?")
_HASH_LENGTH = 64


@dataclass(frozen=True)
class Ledger:
    """Reads and appends to a session's ledger. Writing needs the session's lock."""

    folder: Path

    def read(self) -> Chain:
        # The head comes first: read without the lock, it could otherwise be ahead of the ledger.
        seq, hash = self._head()
        # A half-written head is still a lower bound, and the outbox may show later records.
        reached = seq if len(hash) == _HASH_LENGTH else max([seq, *Outbox(self.folder).read()])
        chain = read_chain(atomic.read(self.folder / LEDGER) or b"")
        if chain.damage:
            return chain
        if not chain.records:
            return replace(chain, damage="is missing or empty")
        if reached > len(chain.records):
            damage = f"was cut short: it had {reached} records and {len(chain.records)} are whole"
            return replace(chain, damage=damage)
        if seq and not chain.records[seq - 1].hash.startswith(hash):
            return replace(chain, damage=f"was rewritten at or before line {seq}")
        return chain

    def append(self, chain: Chain, records: Sequence[Record]) -> Chain:
        """Append the records durably, which commits them. A failure restores the file."""
        data = b"".join(map(to_line, records))
        descriptor = atomic.private(str(self.folder / LEDGER), os.O_RDWR | os.O_CREAT)
        with os.fdopen(descriptor, "r+b", buffering=0) as file:
            file.seek(max(chain.length - 1, 0))
            if chain.length and file.read(1) != b"\n":
                data = b"\n" + data
            if unfinished := file.read():
                self._set_aside(unfinished, records[0].seq)
            try:
                file.truncate(chain.length)
                file.seek(chain.length)
                written = 0
                while written < len(data):
                    written += file.write(data[written:])
                os.fsync(descriptor)
            except OSError:
                file.truncate(chain.length)
                raise
        return Chain((*chain.records, *records), chain.length + len(data))

    def _set_aside(self, unfinished: bytes, seq: int) -> None:
        (self.folder / "set_aside").mkdir(exist_ok=True)
        atomic.replace(self.folder / "set_aside" / f"unfinished-{seq}.jsonl", unfinished)

    @property
    def followed_up(self) -> int:
        """The last record whose documents, messages and index entry are known to be written."""
        seq, hash = self._head()
        return seq if len(hash) == _HASH_LENGTH else 0

    def mark(self, record: Record) -> None:
        """Write this record's number and hash to the head file."""
        atomic.replace(self.folder / _HEAD, f"1 {record.seq} {record.hash}\n".encode())

    def _head(self) -> tuple[int, str]:
        found = _HEAD_START.match(atomic.read(self.folder / _HEAD) or b"")
        return (int(found[1]), (found[2] or b"").decode()) if found else (0, "")

    def stamp(self) -> int:
        """A cheap number that changes with every append. Needs no lock."""
        try:
            return (self.folder / LEDGER).stat().st_size
        except OSError:
            return 0
