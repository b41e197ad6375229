from datetime import date

import pytest

from bot.changes.spans import Span, usual_lag
from bot.text.periods import periods


def span(text):
    return Span(*map(date.fromisoformat, text.split()))


@pytest.mark.parametrize(
    ("question", "later", "earlier"),
    [
        ("", "2025-04-01 2025-06-30", "2025-01-01 2025-03-31"),
        ("", "2025-02-01 2025-02-28", "2025-01-01 2025-01-31"),
        ("", "2025-03-01 2025-03-30", "2025-02-01 2025-02-28"),
        ("", "2025-01-01 2025-08-12", "2024-01-01 2024-08-12"),
        ("", "2025-03-24 2025-03-30", "2025-03-17 2025-03-23"),
        ("", "2025-03-25 2025-03-31", "2025-03-18 2025-03-24"),
        ("this year", "2025-01-01 2025-01-20", "2024-01-01 2024-01-20"),
        ("this week", "2025-03-10 2025-03-12", "2025-03-03 2025-03-05"),
    ],
)
def test_the_period_before(question, later, earlier):
    later = span(later)
    assert usual_lag(later, periods(question, later.last)).before(later) == span(earlier)
