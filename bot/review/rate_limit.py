"""Hourly limits on each person's use of the model and the warehouse."""

import math
from collections import Counter, deque
from collections.abc import Callable
from datetime import datetime, timedelta

from bot.phrases import Phrase, phrase
from bot.workflow.permissions import Actor, PermissionDenied

_WINDOW = timedelta(hours=1)


class RateLimit:
    def __init__(self, per_hour: int, refusal: Callable[[int, int], Phrase]) -> None:
        self._most, self._refusal = per_hour, refusal
        self._asked: deque[tuple[datetime, str]] = deque()
        self._counts: Counter[str] = Counter()

    def spend(self, actor: Actor, now: datetime) -> None:
        """Count one, or raise `PermissionDenied`."""
        if actor.trusted:
            return
        while self._asked and self._asked[0][0] <= now - _WINDOW:
            self._counts[self._asked.popleft()[1]] -= 1
        if self._counts[actor.id] >= self._most:
            oldest = next(time for time, person in self._asked if person == actor.id)
            minutes = math.ceil((oldest + _WINDOW - now) / timedelta(minutes=1))
            raise PermissionDenied(self._refusal(self._most, minutes))
        self._asked.append((now, actor.id))
        self._counts[actor.id] += 1


def too_many_questions(limit: int, minutes: int) -> Phrase:
    return phrase(
        "You have reached the limit of {limit} questions an hour. Ask again in {minutes} min.",
        limit=limit,
        minutes=minutes,
    )


def too_many_corrections(limit: int, minutes: int) -> Phrase:
    return phrase(
        "You have reached the limit of {limit} corrections and retries an hour. "
        "Try again in {minutes} min, or edit the SQL yourself.",
        limit=limit,
        minutes=minutes,
    )
