"""Decides a figure's unit. What the query and the catalogue show overrules the model's label."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypedDict

from bot.phrases import Language, phrase
from bot.sql.catalogue import Unit
from bot.sql.output_scope import OutputScope
from bot.sql.output_units import UnitProduct
from bot.text.tokens import name_words

PERCENT_WORDS = {"pct", "percent", "percentage", "perc", "percentuale"}
_SHARE_WORDS = PERCENT_WORDS | {"share", "quota"}
_CENT_WORDS = {"cents", "centesimi"}
_NAMED_CURRENCIES = {"eur", "usd", "gbp", "chf", "jpy", "sek", "nok", "dkk", "pln", "aud", "inr"}
"""Those that a column's name may end in. Other codes are also words, such as `all` and `top`."""
_MAJOR = (1, 12, Fraction(1, 12))
"""Factors that leave whole units: an amount, or its worth in a year or a month."""
_IN_THOUSANDS = (Fraction(1, 10**3), Fraction(1, 10**6), Fraction(1, 10**9))


class UnitFields(TypedDict, total=False):
    """The fields of `ColumnDisplay` that give a unit."""

    currency: str
    currency_at: int
    share: Literal["percent", "ratio"]
    unit: str


@dataclass(frozen=True)
class UnitClues:
    name: str
    """The column's name in the result."""
    labelled: str
    """The unit that the model gave it."""
    measure: UnitProduct | None
    scope: OutputScope
    currency_columns: Mapping[str, int]
    """The index of each column of the result that holds currency codes, by its stored name."""
    default_currency: str | None


def unit_of(clues: UnitClues, language: Language) -> UnitFields:
    measure, words = clues.measure, name_words(clues.name)
    if _CENT_WORDS.intersection(words) and not (measure and measure.has_minor_units):
        return {"unit": language.say(phrase("cents"))}
    if measure and measure.is_count:
        return {}
    if measure and measure.has_money:
        return _of_money(clues, measure, language)
    if share := _share(clues):
        return {"share": share}
    if measure and measure.is_quotient and is_currency(clues.labelled):
        return {}
    if stated := _stated(clues):
        return stated
    if measure and len(measure.powers) == len(measure.units) == measure.factor == 1:
        [(_, power)], [unit] = measure.powers, measure.units
        if power == 1 and unit.name != "percent":
            return {"unit": unit.name}
    return {}


def is_currency(code: object) -> bool:
    if not isinstance(code, str) or not re.fullmatch("[A-Z]{3}", code):
        return False
    from babel.numbers import is_currency as is_known

    return is_known(code)


def _stated(clues: UnitClues) -> UnitFields:
    """The unit that the model's label or the column's name states."""
    if is_currency(clues.labelled):
        return {"currency": clues.labelled}
    if clues.labelled and clues.labelled not in ("percent", "ratio"):
        return {"unit": clues.labelled}
    named = _NAMED_CURRENCIES.intersection(name_words(clues.name)[-1:])
    return {"currency": named.pop().upper()} if named else {}


def _share(clues: UnitClues) -> Literal["percent", "ratio"] | None:
    measure, words = clues.measure, set(name_words(clues.name))
    labelled = clues.labelled in ("percent", "ratio")
    if measure and measure.is_quotient and measure.factor in (1, 100):
        if labelled or words & _SHARE_WORDS:
            return "percent" if measure.factor == 100 else "ratio"
        # Tickets per 100 orders are no percentage.
        unsaid = measure.factor == 100 and not clues.labelled and "per" not in words
        return "percent" if unsaid else None
    if measure and measure.factor == 100 and (labelled or words & PERCENT_WORDS):
        return "percent"
    return ("percent" if clues.labelled == "percent" else "ratio") if labelled else None


def _of_money(clues: UnitClues, measure: UnitProduct, language: Language) -> UnitFields:
    minor = [unit for unit in measure.units if unit.minor]
    if minor and measure.is_plain_money and measure.factor == 100:
        in_cents = all(unit.name in ("EUR", "USD") for unit in minor)
        return {"unit": language.say(phrase("cents") if in_cents else phrase("minor units"))}
    if measure.factor == 100 or measure.factor in _IN_THOUSANDS:
        return {}
    if not measure.is_plain_money:
        return _stated(clues)
    # Not every currency has a hundred minor units.
    if minor and (measure.factor not in _MAJOR or any(_digits(u.name) != 2 for u in minor)):
        return {}
    first, *others = (_stored_currency(clues, unit) for unit in measure.units)
    return first if all(other == first for other in others) else {}


def _stored_currency(clues: UnitClues, unit: Unit) -> UnitFields:
    if is_currency(unit.name):
        return {"currency": unit.name}
    if not unit.column:
        default = clues.default_currency
        return _stated(clues) or ({"currency": default} if default else {})
    if unit.column in clues.currency_columns:
        return {"currency_at": clues.currency_columns[unit.column]}
    fixed = [values for column, values in clues.scope.values if column.name == unit.column]
    if fixed and len(fixed[0]) == 1 and is_currency(fixed[0][0]):
        return {"currency": fixed[0][0]}
    return {}


def _digits(currency: str) -> int:
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency)
