"""Tells whether two results give the same answer, however differently they present it."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from decimal import Decimal

from bot.warehouse.rows import Rows, to_text

_Column = Sequence[object]
_Keys = Sequence[Hashable]

_RELATIVE_ERROR = 1e-9
_MOST_DECIMALS = 6
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[ T]00:00:00(?:[+-]\d\d:?\d*)?)?)?)?")


def same_answer(one: Rows, other: Rows, *, rounded: bool = False, shares: bool = False) -> bool:
    """Whether the results differ at most in order, extra columns, rounding and names of groups.

    `rounded` says that a query rounds, so a whole number may stand for a fraction. `shares` says
    that a column is a percentage or a ratio, so it may be 100 times its counterpart.
    """
    if len(one.rows) != len(other.rows):
        return False
    ours, theirs = (list(zip(*found.rows, strict=True)) for found in (one, other))
    return not one.rows or any(
        _is_within(*pair, rounded, shares) for pair in ((ours, theirs), (theirs, ours))
    )


def _is_within(
    part: Sequence[_Column], whole: Sequence[_Column], rounded: bool, shares: bool
) -> bool:
    """Whether each column of `part` has a counterpart in `whole`, row by row."""
    free, unmatched = list(whole), []
    ours: list[_Keys] = []
    theirs: list[_Keys] = []
    has_figure = False
    for column in part:
        for position, candidate in enumerate(free):
            keys = _common_keys(column, candidate, rounded, shares)
            if keys and _rows(*ours, keys[0]) == _rows(*theirs, keys[1]):
                ours.append(keys[0])
                theirs.append(keys[1])
                has_figure |= _is_numeric(column)
                del free[position]
                break
        else:
            unmatched.append(column)
    # The same figures may be labelled in other words: "DE" or "Germany", "2025-Q1" or a date.
    named = {_label(value) for column in free for value in column} - {None}
    return not unmatched or (
        has_figure
        and not any(_is_numeric(c) or named & set(map(_label, c)) for c in unmatched)
        and all(any(value is not None for value in column) for column in unmatched)
    )


def _rows(*columns: _Keys) -> Counter[tuple[Hashable, ...]]:
    return Counter(zip(*columns, strict=True))


def _common_keys(
    one: _Column, other: _Column, rounded: bool, shares: bool
) -> tuple[_Keys, _Keys] | None:
    """Returns both columns as keys that are equal where their values mean the same."""
    if not (_is_numeric(one) and _is_numeric(other)):
        return list(map(_label, one)), list(map(_label, other))
    ours, theirs = (sorted(float(_number(v)) for v in c if v is not None) for c in (one, other))
    if len(ours) != len(theirs):
        return None
    for scale in (1, 100, 0.01):
        ratios = ours if scale == 100 else theirs
        if scale != 1 and not (shares or all(abs(value) <= 1 for value in ratios)):
            continue
        steps = _step(ours, rounded) * scale, _step(theirs, rounded)
        if all(_is_close(a * scale, b, max(steps)) for a, b in zip(ours, theirs, strict=True)):
            coarse = [f"{value:.9g}" for value in (ours if steps[0] > steps[1] else theirs)]
            return _as_keys(one, ours, coarse), _as_keys(other, theirs, coarse)
    return None


def _as_keys(column: _Column, ordered: Sequence[float], keys: Sequence[str]) -> _Keys:
    key_of = dict(zip(ordered, keys, strict=True))
    return [None if value is None else key_of[float(_number(value))] for value in column]


def _step(values: Sequence[float], rounded: bool) -> float:
    """The last decimal place that the values were rounded to, or 0 if they seem exact."""
    for decimals in range(_MOST_DECIMALS + 1):
        if all(value == round(value, decimals) for value in values):
            # Some engines round a division to four places by themselves.
            return 10.0**-decimals if rounded or decimals >= 4 else 0
    return 0


def _is_close(a: float, b: float, step: float) -> bool:
    noise = 0 if a.is_integer() and b.is_integer() else _RELATIVE_ERROR * max(abs(a), abs(b))
    return abs(a - b) <= step / 2 + noise


def _is_numeric(column: _Column) -> bool:
    present = [value for value in column if value is not None]
    return bool(present) and all(isinstance(value, int | float | Decimal) for value in present)


def _number(value: object) -> int | float | Decimal:
    assert isinstance(value, int | float | Decimal)
    return value


def _label(value: object) -> str | None:
    """A value as text, in which a year or a month equals its first day."""
    if value is None:
        return None
    text = to_text(value).strip().casefold()
    period = _PERIOD.fullmatch(text)
    return "-".join(part or "01" for part in period.groups()) if period else text
