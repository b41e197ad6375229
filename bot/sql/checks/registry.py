"""Every check in one list, applied to every block of a query."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date

from bot.phrases import phrase
from bot.sql.checks.analysis.select_blocks import Block, Outline
from bot.sql.checks.probes import Inquiry, Undecided
from bot.sql.checks.rules.bare_column import bare_column
from bot.sql.checks.rules.cartesian_join import cartesian_join
from bot.sql.checks.rules.date_range_edge import date_range_edge
from bot.sql.checks.rules.empty_result import empty_result
from bot.sql.checks.rules.fan_out import fan_out
from bot.sql.checks.rules.integer_division import integer_division
from bot.sql.checks.rules.join_off_key import join_off_key
from bot.sql.checks.rules.limits import tie_at_limit, unordered_limit
from bot.sql.checks.rules.nulls import not_in_null, null_comparison, null_excluded
from bot.sql.checks.rules.outer_join_filtered import outer_join_filtered
from bot.sql.checks.rules.partial_period import partial_period
from bot.sql.checks.rules.text_as_number import text_as_number
from bot.sql.checks.rules.unknown_value import unknown_value
from bot.sql.query import Query

MOST_INQUIRIES = 50
"""Of one check in one SELECT. The rest are reported as not run."""

CHECKS: Mapping[str, Callable[[Block], Iterator[Inquiry]]] = {
    "fan_out": fan_out,
    "cartesian_join": cartesian_join,
    "join_off_key": join_off_key,
    "unknown_value": unknown_value,
    "null_comparison": null_comparison,
    "not_in_null": not_in_null,
    "null_excluded": null_excluded,
    "text_as_number": text_as_number,
    "partial_period": partial_period,
    "outer_join_filtered": outer_join_filtered,
    "integer_division": integer_division,
    "date_range_edge": date_range_edge,
    "bare_column": bare_column,
    "unordered_limit": unordered_limit,
    "tie_at_limit": tie_at_limit,
    "empty_result": empty_result,
}


@dataclass(frozen=True)
class Examination:
    """One check of one block."""

    kind: str
    step: str | None
    inquiries: Iterator[Inquiry]
    """Lazy: no part of the check runs until they are asked for."""


def examinations(query: Query, today: date, functions: Iterable[str] = ()) -> list[Examination]:
    blocks = Outline(query, today, tuple(functions)).blocks
    return [
        Examination(kind, block.step, _limited(check(block)))
        for block in blocks
        for kind, check in CHECKS.items()
    ]


def _limited(inquiries: Iterator[Inquiry]) -> Iterator[Inquiry]:
    for number, inquiry in enumerate(inquiries):
        if number == MOST_INQUIRIES:
            yield _too_many()
            return
        yield inquiry


def _too_many() -> Inquiry:
    yield from ()
    raise Undecided(phrase("Only the first {most} places were checked.", most=MOST_INQUIRIES))
