"""Whether a mart holds the rows of its query. A table has no order, so order does not count."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from bot.warehouse.rows import Row, to_text

_TOLERANCE = 1e-9
"""Floating-point sums differ in their last digits with the order of the rows."""
_NEIGHBOURS = 50

_Key = tuple[Hashable, ...]


def same_rows(expected: Sequence[Row], found: Sequence[Row]) -> bool:
    wanted, given = Counter(map(_exact, expected)), Counter(map(_exact, found))
    missing, extra = (_sorted(rest.elements()) for rest in (wanted - given, given - wanted))
    if len(missing) != len(extra):
        return False
    for row in reversed(missing):
        # Numbers that are almost equal can sort either way round.
        near = (n for n, other in enumerate(extra[-_NEIGHBOURS:][::-1], 1) if _close(row, other))
        if (place := next(near, None)) is None:
            return False
        del extra[-place]
    return True


def _exact(row: Row) -> _Key:
    return tuple(map(_cell, row))


def _cell(value: object) -> Hashable:
    if value is None or (isinstance(value, float) and math.isfinite(value)):
        return value
    return to_text(value)


def _sorted(rows: Iterable[_Key]) -> list[_Key]:
    def order(row: _Key) -> tuple[str, list[float]]:
        others = [None if isinstance(value, float) else value for value in row]
        return repr(others), [value for value in row if isinstance(value, float)]

    return sorted(rows, key=order)


def _close(a: _Key, b: _Key) -> bool:
    return len(a) == len(b) and all(
        math.isclose(x, y, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
        if isinstance(x, float) and isinstance(y, float)
        else x == y
        for x, y in zip(a, b, strict=True)
    )
