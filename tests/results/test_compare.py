"""When two results are the same."""

from datetime import date
from decimal import Decimal

import pytest

from bot.results.compare import same_rows


@pytest.mark.parametrize(
    ("expected", "found", "same"),
    [
        ([(1, "a"), (2, None)], [(2, None), (1, "a")], True),
        ([(0.1 + 0.2, 1.0), (0.3, 2.0)], [(0.3, 1.0), (0.1 + 0.2, 2.0)], True),
        ([(n + 1e-13,) for n in range(200)], [(float(n),) for n in range(200)], True),
        ([(0.3 + n % 3 * 1e-13, n) for n in range(400)], [(0.3, n) for n in range(400)], True),
        ([(float("nan"), [1], {"a": 1})], [(float("nan"), [1], {"a": 1})], True),
        ([(1 / 3, date(2024, 2, 29))], [(Decimal("0.33333333333333333333"), "2024-02-29")], True),
        ([(Decimal("3.3333333333333333"),)], [(Decimal("3.33333333333333333333"),)], True),
        ([], [], True),
        ([(1,), (1,), (2,)], [(1,), (2,), (2,)], False),
        ([(1, "a"), (2, "b")], [(1, "b"), (2, "a")], False),
        ([(None,)], [("",)], False),
        ([(1.0,)], [(1.00001,)], False),
        ([(20_000_000_001,)], [(20_000_000_000.0,)], False),
        ([(Decimal("12345678901234567.01"),)], [(Decimal("12345678901234567.02"),)], False),
        ([(Decimal("1e5000"),)], [(1.5,)], False),
        ([(1,)], [], False),
    ],
)
@pytest.mark.parametrize("any_column_order", [True, False])
def test_rows_are_compared_as_bags(expected, found, same, any_column_order):
    assert same_rows(expected, found, any_column_order=any_column_order) is same


def test_order_counts_only_where_it_is_asked_for():
    rows = [(1, "a"), (2, "b")]
    swapped = [row[::-1] for row in rows]
    assert same_rows(rows, swapped, ordered=True)
    assert not same_rows(rows, swapped, any_column_order=False)
    assert not same_rows(rows, rows[::-1], ordered=True)
