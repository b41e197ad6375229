from dataclasses import dataclass
from datetime import date

from bot.text.periods import only_period


@dataclass(frozen=True)
class Period:
    start: date
    end: date


def period_of(question: str, today: date) -> Period | None:
    found = only_period(question, today)
    return Period(found.first, found.after) if found else None
