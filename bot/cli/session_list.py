"""What `tht session list` is asked for, and how it prints what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.cli.context import my_id
from bot.cli.output import aligned, emit
from bot.store.index import Filter, Listed


@dataclass(frozen=True)
class ListOptions:
    """The command's options, under their names."""

    archived: bool = False
    mine: bool = False
    group: str = ""
    text: str = ""
    waiting_for: str = ""
    limit: int | None = None
    page: int = 1

    @property
    def filter(self) -> Filter:
        awaited = my_id() if self.waiting_for == "me" else self.waiting_for
        return Filter(
            archived=None if self.archived else False,
            asker=my_id() if self.mine else None,
            group=self.group or None,
            text=self.text,
            waiting_for=[awaited] if awaited else (),
            limit=self.limit,
            offset=(self.page - 1) * (self.limit or 0),
        )

    def show(self, found: Sequence[Listed], as_json: bool) -> None:
        if as_json:
            emit(True, [entry(listed) for listed in found], "")
        elif found:
            rows = [(s.id, _status(s), s.phase or "", s.group or "", s.name) for s in found]
            emit(False, None, aligned(("ID", "STATUS", "PHASE", "GROUP", "NAME"), rows))
        elif self == ListOptions(archived=self.archived, limit=self.limit):
            emit(False, None, "No sessions. Start one with `tht ask QUESTION`.")
        else:
            emit(False, None, "No session fits.")


def entry(listed: Listed) -> dict[str, object]:
    return {key: getattr(listed, key) for key in ("id", "name", "status", "group", "archived")}


def _status(listed: Listed) -> str:
    marks = {"damaged": listed.damaged, "retracted": listed.retracted, "archived": listed.archived}
    return ", ".join(mark for mark, holds in marks.items() if holds) or listed.status
