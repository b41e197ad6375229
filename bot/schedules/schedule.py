"""A stored schedule: its settings, its progress and its outbox."""

from datetime import datetime
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, Field

from bot.schedules.conditions import Condition
from bot.schedules.outages import Outage
from bot.schedules.recurrence import Timing, read_timing
from bot.text.periods import Period
from bot.workflow.records import Frozen

VERSION = 1

Notice = Literal["paused", "delayed", "recovered", "withdrawn", "retracted"]
PausedFor = Literal["dates", "flag"]


class Snapshot(Frozen):
    """A result, by the names of its hash-named files."""

    result: str
    csv: str
    periods: tuple[Period, ...] | None = None
    """What it covers. None if that was not recorded."""


class ScheduledPost(Frozen):
    """A message in a schedule's outbox, with the progress of its delivery. All text is plain."""

    key: str
    kind: Literal["result"] | Notice
    """`result` and `retracted` are for the schedule's conversation; the others for the owner."""
    text: str = ""
    """Of a result, the heading of its changes."""
    covers: str = ""
    """The sentence that names a result's period."""
    changes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    shows: Snapshot | None = None
    before: Snapshot | None = None
    """What `changes` is measured from."""
    covers_from: AwareDatetime | None = None
    """The schedule's `covered` before this run, to which it returns if the post is dropped."""
    tried_at: int | None = None
    """Set before the first attempt. From then on the message may exist."""
    posted: bool = False
    uploaded: dict[str, str] = Field(default_factory=dict)
    """Files that have reached the transport and are yet to be shared."""
    failures: int = 0


class Schedule(Frozen):
    version: Literal[1] = 1
    id: str
    workspace: str
    session: str
    statement: str
    """The hash that the approval names."""
    question: str
    owner: str
    channel: str | None
    """None keeps the results as files alone."""
    when: str
    condition: Condition = Condition()
    dates: Literal["follow", "fixed"] | None = None
    """`fixed` is a person's choice. None until the first run of a schedule that predates it."""
    caveat: str | None = None
    created_at: AwareDatetime
    reads: dict[str, str]
    """The type of each column that the statement reads, and a hash of each view."""
    views: dict[str, str] | None = None
    """The fingerprints of its views, with those under them. None if they were not recorded."""
    status: Literal["active", "paused", "withdrawn"] = "active"
    reason: str | None = None
    paused_for: PausedFor | None = None
    """`dates` waits for fixed dates or a redraft; `flag` ends with its session's flag."""
    outage: Outage | None = None
    covered: AwareDatetime
    """No run is owed for any time up to this."""
    last_run: AwareDatetime | None = None
    last: Snapshot | None = None
    """The latest result that met the condition; at first, the session's own."""
    sent: int = 0
    outbox: tuple[ScheduledPost, ...] = ()

    @property
    def timing(self) -> Timing:
        return read_timing(self.when)

    def next_run(self, zone: ZoneInfo) -> datetime | None:
        """When it is due or, during an outage, tried again."""
        due = self.due(zone)
        return max(due, self.outage.retry_at) if due and self.outage else due

    def due(self, zone: ZoneInfo) -> datetime | None:
        """Finds when the next run is due, which is in the past if one was missed."""
        return self.timing.next_after(self.covered, zone) if self.status == "active" else None

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    @property
    def files(self) -> set[str]:
        shots = (self.last, *(shot for post in self.outbox for shot in (post.shows, post.before)))
        return {file for shot in shots if shot for file in (shot.result, shot.csv)}


def local(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"
