"""When a run that failed for a passing cause is tried again, and when its owner hears of it."""

from datetime import datetime, timedelta

from pydantic import AwareDatetime

from bot.workflow.records import Frozen

_FIRST_WAIT, _LONGEST_WAIT = timedelta(minutes=1), timedelta(minutes=30)
_TELL_AFTER = timedelta(minutes=30)
_MOST_TIMEOUTS = 3
"""A query that runs into its time limit this often is too slow, not unlucky."""


class Outage(Frozen):
    since: AwareDatetime
    retry_at: AwareDatetime
    cause: str
    failures: int = 1
    timeouts: int = 0
    told: bool = False
    """Whether it has lasted long enough for the owner to be told."""

    @property
    def is_hopeless(self) -> bool:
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
