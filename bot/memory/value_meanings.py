"""Tells a meaning that holds for any value or period from one that is about a single one.

"Germany means the billing country" holds for France too. "Germany includes Austria" does not.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bot.catalogue.privacy.gateway import is_named
from bot.workflow.assumptions import (
    AllRows,
    Assumption,
    Assumptions,
    ColumnMeaning,
    DateColumn,
    DateRange,
    Definition,
    JoinMeaning,
    RowFilter,
    ValueMeaning,
    instruction,
)

_CHOICES = ColumnMeaning | DateColumn | JoinMeaning | AllRows
_QUOTE = '["`]?'


@dataclass(frozen=True)
class Settled:
    """Something agreed, remembered or instructed. Without assumptions it is only words."""

    words: str
    assumptions: Assumptions = ()

    @property
    def text(self) -> str:
        return f"{self.words}\n{instruction(*self.assumptions)}"


def singles_out_value(settled: Iterable[Settled], value: str, column: str) -> bool:
    """Whether anything says more of the value than that it is to be found in this column."""
    return any(
        not one.assumptions or not all(_holds_for_any(a, value, column) for a in one.assumptions)
        for one in settled
        if is_named(value, one.text)
    )


def singles_out_period(settled: Iterable[Settled], words: str) -> bool:
    """Whether anything says more of the period than its plain days, or which columns to use."""
    return any(
        not one.assumptions or not all(_fits_any_period(a, words) for a in one.assumptions)
        for one in settled
        if is_named(words, one.text)
    )


def _fits_any_period(assumption: Assumption, words: str) -> bool:
    if isinstance(assumption, RowFilter):
        return not is_named(words, assumption.condition)
    return isinstance(assumption, _CHOICES | DateRange)


def _holds_for_any(assumption: Assumption, value: str, column: str) -> bool:
    is_about_it = is_named(value, instruction(assumption))
    match assumption:
        case ColumnMeaning() if is_about_it:
            return _is_column(assumption.column, column)
        case ValueMeaning() | RowFilter():
            return not is_about_it or _only_compares(assumption.condition, value, column)
        case Definition() if assumption.columns and is_about_it:
            is_own = all(_is_column(one, column) for one in assumption.columns)
            return is_own and (not assumption.text or _adds_nothing(assumption.text, value, column))
    return isinstance(assumption, _CHOICES | DateRange)


def _is_column(written: str, column: str) -> bool:
    return written.rpartition(".")[2].strip('"`').casefold() == column.casefold()


def _only_compares(condition: str, value: str, column: str) -> bool:
    text = re.escape(value.replace("'", "''"))
    test = rf"(?:\S+\.)?{_QUOTE}{re.escape(column)}{_QUOTE}\s*(?:=|<>|!=)\s*'{text}'"
    return bool(re.fullmatch(test, condition.strip(), re.I))


def _adds_nothing(rule: str, value: str, column: str) -> bool:
    """Whether a definition's rule, in SQL or in words, has no other literal and no exception."""
    rest = re.sub(rf"['\"]?{re.escape(value)}['\"]?", "", rule, flags=re.I)
    further = r"\d|(?<!\w)'|\b(?:and|or|but|only|e|o|ma|solo|tranne|(?:in|e[xs])c[le]\w+)\b"
    return _only_compares(rule, value, column) or not re.search(further, rest, re.I)
