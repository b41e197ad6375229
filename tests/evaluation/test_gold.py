import pytest

from bot.evaluation.gold import GoldResult
from bot.sql.syntax.parse import parse

ROWS = [("a", 3), ("b", 3), ("c", 1)]
TIES_SWAPPED = [(3, "b"), (3, "a"), (1, "c")]


def gold(order):
    return GoldResult.of(parse(f"SELECT name, SUM(n) AS total FROM t {order}", "sqlite"), ROWS)


@pytest.mark.parametrize("key", ["total", "2", "SUM(n)"])
def test_tied_rows_may_come_in_any_order_but_others_may_not(key):
    result = gold(f"ORDER BY {key} DESC")
    assert result.matches(TIES_SWAPPED)
    assert not result.matches(ROWS[::-1])
    assert not result.matches([("a", 3), ("x", 3), ("c", 1)])
    assert not result.matches([])


@pytest.mark.parametrize("order", ["ORDER BY total DESC, name", "ORDER BY MAX(n)"])
def test_the_whole_order_counts_where_no_tie_shows(order):
    assert gold(order).matches(ROWS)
    assert not gold(order).matches(TIES_SWAPPED)


def test_without_an_order_any_will_do():
    assert gold("").matches(ROWS[::-1])
