"""Measures one column on the cells that were read."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from bot.catalogue.stats.formats import sort_by_format
from bot.catalogue.stats.json_keys import json_keys
from bot.catalogue.stats.types import ColumnStats, Scalar
from bot.sql.catalogue import Column
from bot.text.tokens import plain
from bot.warehouse.rows import to_text

MOST_VALUES = 50
MOST_EXAMPLES = 3
MOST_SPELLINGS = 3
LONGEST_VALUE = 80
_MOST_COMPARED = 2_000
"""Spellings are looked for among at most so many distinct texts."""

_NO_TEXT = re.compile(
    r"\s*(|-+|\?+|n[./]?[ad]\.?|#n/a|null|\(?none\)?|nil|nan|undefined|unknown|tbd|not set"
    r"|sconosciut[oa]|non disponibile|0000-00-00.*)\s*",
    re.IGNORECASE,
)
_NINES = re.compile(r"-?9{2,}(\.9*0*)?")
_NO_DAYS = ("1900-01-01", "1899-12-30", "1899-12-31", "2099-12-31", "2100-01-01")


def column_stats(column: Column, cells: Sequence[object], *, is_id: bool) -> ColumnStats:
    counts = Counter(cells)
    nulls = counts.pop(None, 0)
    stats = ColumnStats(nulls / len(cells), len(counts))
    texts = {value: n for value, n in counts.items() if isinstance(value, str)}
    keys, is_exact = json_keys(texts)
    if keys or not is_exact:
        return replace(stats, json_keys=keys, json_is_exact=is_exact)
    numbers = {value: n for value, n in counts.items() if _is_number(value)}
    empty: list[object] = [text for text in texts if len(text) < 20 and _NO_TEXT.fullmatch(text)]
    ordered = sorted(v for v in numbers if isinstance(v, int | float | Decimal))
    empty += _empty_numbers(ordered, numbers, is_id)
    ordered = [number for number in ordered if number not in empty]
    filled = len(cells) - nulls - sum(counts[value] for value in empty)
    written = sort_by_format(
        column,
        (text for text in texts if text not in empty),
        (number for number in ordered if not isinstance(number, Decimal)),
    )
    days: dict[object, str] = {v: v.isoformat()[:10] for v in counts if isinstance(v, date)}
    days.update(written.days.items())
    if days and 2 * sum(counts[value] for value in days) > filled:
        empty += _empty_days(days)
        real = [day for value, day in days.items() if value not in empty]
        stats = replace(stats, low=min(real, default=""), high=max(real, default=""), is_date=True)
        stats = replace(stats, range_is_exact=sum(counts[value] for value in days) == filled)
    elif ordered:
        below = sum(numbers[number] for number in ordered if number < 0)
        low, high = number_text(ordered[0]), number_text(ordered[-1])
        stats = replace(stats, low=low, high=high, negatives=below / len(cells))
    empty = sorted(empty, key=lambda value: (-counts[value], str(value)))[:MOST_EXAMPLES]
    stats = replace(
        stats,
        formats=written.formats(counts, filled) if filled else (),
        placeholders=tuple((scalar(value), counts[value] / len(cells)) for value in empty),
    )
    return stats if stats.is_date else _with_values(stats, counts, texts)


def scalar(value: object) -> Scalar:
    """A cell as the index stores it."""
    if isinstance(value, Decimal) and value.is_finite():
        return int(value) if value == value.to_integral_value() else float(value)
    is_kept = isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_kept and isinstance(value, Scalar) else to_text(value)


def number_text(number: object) -> str:
    value = scalar(number)
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _is_number(value: object) -> bool:
    return type(value) is int or (isinstance(value, float | Decimal) and math.isfinite(value))


def _empty_numbers(
    ordered: Sequence[int | float | Decimal], counts: Mapping[object, int], is_id: bool
) -> list[object]:
    """The least and the greatest number, if either is a usual placeholder and stands apart."""
    if len(ordered) < 3:
        return []
    (least, second), (before, greatest) = ordered[:2], ordered[-2:]
    found: list[object] = []
    if (
        (least == -1 and second >= 0)
        or (_is_nines(least) and least < min(3 * second, 0))
        or (is_id and least == 0 and counts[least] * len(ordered) > 5 * sum(counts.values()))
    ):
        found.append(least)
    if _is_nines(greatest) and greatest > 3 * max(before, 0):
        found.append(greatest)
    return found


def _is_nines(number: object) -> bool:
    return bool(_NINES.fullmatch(number_text(number)))


def _empty_days(days: Mapping[object, str]) -> list[object]:
    """The values for "never" or "not yet": far from today, or alone at the start of Unix time."""
    found = [v for v, day in days.items() if day in _NO_DAYS or not "1000" < day < "2900"]
    if not any("1970-01-01" != day < "1980" for v, day in days.items() if v not in found[:9]):
        found += [value for value, day in days.items() if day == "1970-01-01"]
    return found


def _with_values(
    stats: ColumnStats, counts: Counter[object], texts: Mapping[str, int]
) -> ColumnStats:
    short = [text for text in texts if len(text) <= LONGEST_VALUE and text.isprintable()]
    if len(short) <= _MOST_COMPARED:
        groups: dict[str, list[str]] = defaultdict(list)
        for text in sorted(short):
            groups[plain(text).replace(" ", "")].append(text)
        alike = [group for key, group in groups.items() if len(group) > 1 and key.isalpha()]
        alike.sort(key=lambda group: -sum(texts[text] for text in group))
        stats = replace(stats, spellings=tuple(tuple(g[:5]) for g in alike[:MOST_SPELLINGS]))
    if len(counts) <= MOST_VALUES:
        values = [
            scalar(value)
            for value in counts
            if value in short or isinstance(value, bool) or _is_number(value)
        ]
        return replace(stats, values=tuple(sorted(values, key=_listing_order)))
    frequent = sorted(short, key=lambda text: (-texts[text], text))
    return replace(stats, examples=tuple(frequent[:MOST_EXAMPLES]))


def _listing_order(value: Scalar) -> tuple[bool, float, str, str]:
    """Numbers by size, then texts so that the spellings of one stand together."""
    if isinstance(value, str):
        return True, 0, plain(value).replace(" ", ""), value
    return False, value, "", ""
