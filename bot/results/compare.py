"""Tells whether two results hold the same rows."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice

from bot.warehouse.rows import to_json

Table = Sequence[Sequence[object]]
_Cells = tuple[Hashable, ...]
_Number = int | float | Decimal

_TOLERANCE = Decimal("1e-9")
"""Sums of floats differ in their last digits with the order of the rows."""
_DECIMAL_SLACK = Decimal("1e-6")
"""Decimals are exact, except for the last digits of a division."""
_MOST_COLUMN_ORDERS = 1000
_NEIGHBOURS = 50


def same_rows(
    expected: Table, found: Table, *, ordered: bool = False, any_column_order: bool = True
) -> bool:
    """Whether the rows are equal up to rounding errors. Repeated rows and extra columns count."""
    wanted, given = _columns(expected), _columns(found)
    if (len(expected), len(wanted)) != (len(found), len(given)):
        return False
    orders = _column_orders(wanted, given, ordered) if any_column_order else [given]
    return any(_same(wanted, columns, ordered) for columns in islice(orders, _MOST_COLUMN_ORDERS))


def _columns(rows: Table) -> list[_Cells]:
    return [tuple(map(_comparable, column)) for column in zip(*rows, strict=True)]


def _comparable(value: object) -> Hashable:
    plain = to_json(value)
    if isinstance(value, Decimal) and value.is_finite():
        return value
    return repr(plain) if isinstance(plain, list | dict) else plain


def _column_orders(
    wanted: list[_Cells], given: list[_Cells], ordered: bool
) -> Iterator[list[_Cells]]:
    """The orders of `given` in which each column holds the values of its counterpart."""
    if not wanted:
        yield []
        return
    for column in dict.fromkeys(given):
        if _same(wanted[:1], [column], ordered):
            rest = [*given]
            rest.remove(column)
            yield from ([column, *others] for others in _column_orders(wanted[1:], rest, ordered))


def _same(wanted: list[_Cells], given: list[_Cells], ordered: bool) -> bool:
    rows = zip(*wanted, strict=True), zip(*given, strict=True)
    if ordered:
        return all(map(_close, *rows))
    ours, theirs = map(Counter, rows)
    missing, extra = (_sorted(rest.elements()) for rest in (ours - theirs, theirs - ours))
    for row in reversed(missing):
        # Numbers that are almost equal can sort either way round.
        near = (n for n, other in enumerate(extra[-_NEIGHBOURS:][::-1], 1) if _close(row, other))
        if (place := next(near, None)) is None:
            return False
        del extra[-place]
    return True


def _sorted(rows: Iterable[_Cells]) -> list[_Cells]:
    def order(row: _Cells) -> tuple[str, list[float]]:
        others = [0 if isinstance(value, _Number) else value for value in row]
        return repr(others), [_rounded(value) for value in row if isinstance(value, _Number)]

    return sorted(rows, key=order)


def _rounded(number: _Number) -> float:
    return number if isinstance(number, int) else float(f"{round(float(number), 9):.9g}")


def _close(row: _Cells, other: _Cells) -> bool:
    return all(a == b or _close_numbers(a, b) for a, b in zip(row, other, strict=True))


def _close_numbers(a: Hashable, b: Hashable) -> bool:
    if not isinstance(a, _Number) or not isinstance(b, _Number):
        return False
    gap, size = abs(Decimal(a) - Decimal(b)), abs(Decimal(a))
    both_whole = size < 2**53 and a == math.floor(a) and b == math.floor(b)
    if both_whole or not (isinstance(a, float) or isinstance(b, float)):
        return gap <= min(_TOLERANCE * size, _DECIMAL_SLACK)
    return gap <= _TOLERANCE * max(size, Decimal(1))
