"""Are two results the same answer?"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import islice

from bot.warehouse.rows import as_number, to_json

Table = Sequence[Sequence[object]]
_MOST_ARRANGEMENTS = 1000


def same_rows(gold: Table, found: Table, *, ordered: bool) -> bool:
    """Column names and order do not count. Extra columns do, and so do repeated rows."""
    if len(gold) != len(found):
        return False
    if not gold:
        return True
    wanted, given = _columns(gold), _columns(found)
    if len(wanted) != len(given):
        return False
    if ordered:
        return Counter(wanted) == Counter(given)
    rows = Counter(zip(*wanted, strict=True))
    arrangements = islice(_arrangements(wanted, given), _MOST_ARRANGEMENTS)
    return any(Counter(zip(*columns, strict=True)) == rows for columns in arrangements)


_Column = tuple[Hashable, ...]


def _columns(rows: Table) -> list[_Column]:
    return [tuple(map(_comparable, column)) for column in zip(*rows, strict=True)]


def _comparable(value: object) -> Hashable:
    plain = to_json(value)
    if isinstance(number := as_number(plain), float | Decimal):
        # Sums differ in their last digits with the order of the rows.
        return int(number) if number == int(number) else float(f"{number:.9g}")
    return repr(plain) if isinstance(plain, list | dict) else plain


def _arrangements(wanted: list[_Column], given: list[_Column]) -> Iterator[list[_Column]]:
    """The orders of `given` in which each column holds the values of its counterpart."""
    if not wanted:
        yield []
        return
    values = Counter(wanted[0])
    for column in dict.fromkeys(given):
        if Counter(column) == values:
            rest = [*given]
            rest.remove(column)
            yield from ([column, *others] for others in _arrangements(wanted[1:], rest))
