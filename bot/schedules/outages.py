"""When a run that failed in an outage is retried, and when its owner is told."""

from datetime import datetime, timedelta

from pydantic import AwareDatetime

from bot.workflow.records import Frozen

_FIRST_WAIT, _LONGEST_WAIT = timedelta(minutes=1), timedelta(minutes=30)
_TELL_AFTER = timedelta(minutes=30)
_MOST_TIMEOUTS = 3
"""After this many time-outs the schedule is paused."""


class Outage(Frozen):
    since: AwareDatetime
    retry_at: AwareDatetime
    cause: str
    failures: int = 1
    timeouts: int = 0
    told: bool = False
    """Whether it has lasted long enough for the owner to be told."""

    @property
    def is_too_slow(self) -> bool:
        return self.timeouts >= _MOST_TIMEOUTS


def after_failure(before: Outage | None, now: datetime, cause: str, *, timed_out: bool) -> Outage:
    since, failures = (before.since, before.failures) if before else (now, 0)
    return Outage(
        since=since,
        retry_at=now + min(_FIRST_WAIT * 2 ** min(failures, 10), _LONGEST_WAIT),
        cause=cause,
        failures=failures + 1,
        timeouts=(before.timeouts if before else 0) + timed_out,
        told=now - since >= _TELL_AFTER,
    )
