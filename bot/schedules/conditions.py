"""Conditions that a result must meet to be sent."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import Literal

from pydantic import JsonValue

from bot.errors import InputError
from bot.phrases import Language, Phrase, phrase
from bot.workflow.document_parts import StoredResult
from bot.workflow.records import Frozen

Kind = Literal["always", "changed", "rows", "empty", ">", ">=", "<", "<=", "=", "!="]

PLAIN: dict[Kind, Phrase] = {
    "always": phrase("Always"),
    "changed": phrase("Only if the result has changed"),
    "rows": phrase("Only if there are rows"),
    "empty": phrase("Only if there are no rows"),
}
_TESTS: dict[Kind, Callable[[Decimal, Decimal], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
}
_SPELLINGS = {"<>": "!=", "==": "=", "≥": ">=", "≤": "<=", "≠": "!="}
_COMPARISON = re.compile(r"(.+?) ?(>=|<=|!=|<>|==|[<>=≥≤≠]) ?([^<>=]+)")
_NUMBER = re.compile(r"[-+]?\d{1,30}(\.\d{1,30})?", re.ASCII)
_LOOKS_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_LONGEST = 300


class Condition(Frozen):
    kind: Kind = "always"
    column: str = ""
    number: Decimal = Decimal()

    @property
    def text(self) -> str:
        return self.kind if self.kind in PLAIN else f"{self.column} {self.kind} {self.number:f}"

    @property
    def words(self) -> Phrase:
        return PLAIN.get(self.kind) or phrase(
            "Only if some row has {column} {sign} {number}",
            column=self.column,
            sign=self.kind,
            number=self.number,
        )

    def holds(self, result: StoredResult, changed: bool) -> bool | None:
        """Tests the result. Returns None if the stored rows fail, but there are more rows."""
        if self.kind in PLAIN:
            known = {"changed": changed, "rows": result.total > 0, "empty": result.total == 0}
            return known.get(self.kind, True)
        index = _place(self.column, result)
        numbers = (_number(row[index]) for row in result.rows)
        if any(n is not None and _TESTS[self.kind](n, self.number) for n in numbers):
            return True
        return None if result.truncated else False


def read_condition(typed: str, result: StoredResult, language: Language) -> Condition:
    """Parses a condition on the approved result's columns. Raises `InputError`."""
    text = " ".join(typed.split()) or "always"
    if text.casefold() in PLAIN:
        return Condition.model_validate({"kind": text.casefold()})
    found = _COMPARISON.fullmatch(text) if len(text) <= _LONGEST else None
    if found is None:
        raise InputError(
            phrase(
                "“{text}” is not a condition. Write a column, a sign and a number, such as "
                "“total > 1000”, or one of: changed, rows, empty.",
                text=text[:80],
            )
        )
    column = result.columns[_place(found[1], result)]
    return comparison(column, _SPELLINGS.get(found[2], found[2]), found[3], result, language)


def comparison(
    column: str, sign: str, typed: str, result: StoredResult, language: Language
) -> Condition:
    if column not in numeric_columns(result):
        raise InputError(phrase("“{column}” does not hold numbers. Pick another.", column=column))
    number, grouped = typed.strip(), False
    if language.decimal_point == ",":
        number, grouped = number.replace(",", "."), bool(_LOOKS_GROUPED.fullmatch(number))
    if grouped or not _NUMBER.fullmatch(number):
        raise InputError(
            phrase(
                "Write the number without units or thousands separators, like 1500 or {example}.",
                example=0.25,
            )
        )
    return Condition.model_validate({"kind": sign, "column": column, "number": number})


def numeric_columns(result: StoredResult) -> list[str]:
    """Lists the numeric columns, and empty ones: an alert often has no rows when approved."""
    return [
        name
        for index, name in enumerate(result.columns)
        if result.columns.index(name) == index
        and all(row[index] is None or _number(row[index]) is not None for row in result.rows)
    ]


def _place(name: str, result: StoredResult) -> int:
    if name in result.columns:
        return result.columns.index(name)
    for index, column in enumerate(result.columns):
        if column.casefold().split() == name.strip("\"'`“”").casefold().split():
            return index
    raise InputError(
        phrase(
            "The result has no column “{column}”. It has {columns}.",
            column=name[:80],
            columns=result.columns[:20],
        )
    )


def _number(value: JsonValue) -> Decimal | None:
    """Reads a number, also from text, which is how very long numbers are stored."""
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None
