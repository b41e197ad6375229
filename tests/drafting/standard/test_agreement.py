from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from bot.drafting.standard.agreement import same_answer
from bot.warehouse.rows import Rows

ROUNDED, SHARES = {"rounded": True}, {"shares": True}


def agree(one, other, how):
    tables = [
        Rows(("c",) * len(rows[0]) if rows else (), tuple(rows), False) for rows in (one, other)
    ]
    forwards, backwards = same_answer(*tables, **how), same_answer(*tables[::-1], **how)
    assert forwards == backwards
    return forwards


@pytest.mark.parametrize(
    ("one", "other", "how"),
    [
        ([("a", 1), ("b", 2)], [(2, "b"), (1, "a")], {}),
        ([("a",)], [(7, "a", 1.5)], {}),
        ([(0.1 + 0.2,)], [(Decimal("0.3"),)], {}),
        ([("a", 1.25), ("b", 1.25)], [("b", 1.2549), ("a", 1.2451)], ROUNDED),
        ([(12.5,)], [(0.125,)], {}),
        ([(233.3,)], [(2.33333,)], ROUNDED | SHARES),
        (
            [("2025-01",), ("2025-02",)],
            [(date(2025, 1, 1),), (datetime(2025, 2, 1, tzinfo=UTC),)],
            {},
        ),
        ([(2025, 4)], [("2025", 4)], {}),
        ([("2025-01", 4), ("2025-02", 9)], [(1, 4), (2, 9)], {}),
        ([("DE", 4), ("FR", None)], [("Germany", 4), ("France", None)], {}),
        ([], [], {}),
    ],
)
def test_presentation_is_no_disagreement(one, other, how):
    assert agree(one, other, how)


@pytest.mark.parametrize(
    ("one", "other", "how"),
    [
        ([(5,)], [(6,)], ROUNDED),
        ([(10**12,)], [(10**12 + 1,)], {}),
        ([(3,)], [(3.4,)], {}),
        ([(450,)], [(4.5,)], {}),
        ([("a", 1), ("b", 2)], [("a", 2), ("b", 1)], {}),
        ([("a", 1)], [("a", 2)], {}),
        ([("a",)], [("b",)], {}),
        ([("a", None)], [("a", 2)], {}),
        ([(2025, None)], [(2025, 2)], {}),
        ([(1,)], [(1,), (1,)], {}),
    ],
)
def test_other_rows_or_figures_are_a_disagreement(one, other, how):
    assert not agree(one, other, how)
