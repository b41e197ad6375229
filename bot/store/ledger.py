"""The ledger file, and the bookmark beside it that shows when its end has been cut off."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bot.store import disk
from bot.workflow.records import Chain, Record, read_chain, to_line

LEDGER = "review_decisions.jsonl"
_HEAD = "ledger_head"


@dataclass(frozen=True)
class Ledger:
    """Every method needs the session's lock."""

    folder: Path

    def read(self) -> Chain:
        chain = read_chain(disk.read(self.folder / LEDGER) or b"")
        if chain.damage:
            return chain
        seq, hash = self._head()
        if not chain.records:
            return replace(chain, damage="is missing or empty")
        if seq > len(chain.records):
            damage = f"was cut short: it had {seq} records and {len(chain.records)} are whole"
            return replace(chain, damage=damage)
        if seq and chain.records[seq - 1].hash != hash:
            return replace(chain, damage=f"was rewritten at or before line {seq}")
        return chain

    def append(self, chain: Chain, records: Sequence[Record]) -> Chain:
        """The commit. If it fails, the file is put back as it was."""
        data = b"".join(map(to_line, records))
        descriptor = os.open(self.folder / LEDGER, os.O_RDWR | os.O_CREAT, 0o666)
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
        disk.replace(self.folder / "set_aside" / f"unfinished-{seq}.jsonl", unfinished)

    @property
    def followed_up(self) -> int:
        """The last record whose documents, messages and index entry are known to be written."""
        return self._head()[0]

    def mark(self, record: Record) -> None:
        disk.replace(self.folder / _HEAD, f"1 {record.seq} {record.hash}\n".encode(), durable=False)

    def _head(self) -> tuple[int, str]:
        found = re.match(rb"1 (\d{1,9}) (\w+)", disk.read(self.folder / _HEAD) or b"")
        return (int(found[1]), found[2].decode()) if found else (0, "")

    def stamp(self) -> int:
        """Changes with every append, and costs next to nothing. Needs no lock."""
        try:
            return (self.folder / LEDGER).stat().st_size
        except OSError:
            return 0
