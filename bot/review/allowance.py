"""Keeps one person from taking the model and the warehouse for themselves."""

import math
from collections import Counter, deque
from datetime import datetime, timedelta

from bot.phrases import phrase
from bot.workflow.permissions import Actor, Refused

_WINDOW = timedelta(hours=1)


class Allowance:
    def __init__(self, per_hour: int) -> None:
        self._most = per_hour
        self._asked: deque[tuple[datetime, str]] = deque()
        self._counts: Counter[str] = Counter()

    def spend(self, actor: Actor, now: datetime) -> None:
        """Count a question, or raise `Refused`."""
        if actor.trusted:
            return
        while self._asked and self._asked[0][0] <= now - _WINDOW:
            self._counts[self._asked.popleft()[1]] -= 1
        if self._counts[actor.id] >= self._most:
            oldest = next(time for time, person in self._asked if person == actor.id)
            raise Refused(
                phrase(
                    "You have reached the limit of {limit} questions an hour. "
                    "Ask again in {minutes} min.",
                    limit=self._most,
                    minutes=math.ceil((oldest + _WINDOW - now) / timedelta(minutes=1)),
                )
            )
        self._asked.append((now, actor.id))
        self._counts[actor.id] += 1
