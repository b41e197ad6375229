"""Finds the currency or unit of a number: in its name, its description or a column beside it."""

import re

from bot.catalogue.column_roles import is_id, is_money, words_of
from bot.catalogue.knowledge.mentions import sentences
from bot.catalogue.profiles import kind_of
from bot.catalogue.stats.types import TableStats
from bot.sql.catalogue import Column, Table, Unit

_CODES = (
    "EUR|USD|GBP|CHF|JPY|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|CNY|INR|BRL|MXN|ZAR|SGD|HKD|KRW"
)
_CURRENCY_WORDS = {
    "EUR": r"\beuros?\b|€",
    "USD": r"\b(us|u\.s\.) dollars?\b|\bdollari (usa|statunitensi)\b",
    "GBP": r"\bsterling\b|\bsterline\b|£",
    "CHF": r"\bswiss francs?\b|\bfranchi svizzeri\b",
}
_MEASURES = {
    "percent": "pct|percent|percentage|perc|percentuale",
    "kg": "kg|kilograms?|chilogrammi|chili",
    "g": "grams?|grammi",
    "km": "km|kilomet(?:er|re)s?|chilometri",
    "cm": "cm|centimet(?:er|re)s?|centimetri",
    "kWh": "kwh",
    "ms": "ms|millis|milliseconds|millisecondi",
    "seconds": "secs?|seconds|secondi",
    "minutes": "mins|minutes|minuti",
    "hours": "hrs|hours|ore",
    "days": "days|giorni",
}
_MINOR = re.compile(r"\b(?<!per )(cents?|pence|minor( units?)?|centesimi)\b")
_DENIED = re.compile(r"\b(not|non|never|rather than|instead of)\b[^,;.()]*", re.IGNORECASE)
_CONVERSION = re.compile(
    r"\b(rates?|per|convert\w*|exchange|cambio|tasso|fx|divid\w+|before|until)\b"
)
_ALL_AMOUNTS = re.compile(r"\b(amounts|prices|money|importi|prezzi)\b", re.IGNORECASE)
_CURRENCY_COLUMN = re.compile(r"(.*?) ?\b(currency|ccy|curr|valuta|divisa)( (code|cd|iso|id))?")
_UNIT_COLUMN = re.compile(r"(.*?) ?\b(unit|uom|um|unit of measure|unita( di)?( misura)?)")
_QUANTITY = re.compile(r"\b(qty|quantity|quantita|weight|peso|volume|value|valore|amount|dose)$")


def unit_of(table: Table, column: Column, stats: TableStats) -> Unit | None:
    if kind_of(column.type) != "number" or is_id(table, column):
        return None
    name = words_of(column)
    noted = _DENIED.sub("", column.description)
    for unit, words in _MEASURES.items():
        said = unit != "percent" and re.search(rf"\bin ({words})\b", noted.lower())
        if re.search(rf"\b({words})$", name) or said:
            return Unit(unit)
    if re.search(rf"\b({_MEASURES['percent']})\b", name):
        return Unit("percent")
    if _CONVERSION.search(name):
        return None
    minor = bool(_MINOR.search(name) or _MINOR.search(noted.lower()))
    in_name = re.search(rf"\b({_CODES})O?\b", name.upper())
    if currency := in_name[1] if in_name else _currency_in(noted):
        return Unit(currency, minor=minor)
    if minor or is_money(table, column):
        if beside := _beside(table, name, _CURRENCY_COLUMN):
            return _by_column(beside, stats, minor)
        general = " ".join(filter(_ALL_AMOUNTS.search, sentences(table.description)))
        general = _DENIED.sub("", general)
        minor = minor or (noted == column.description and bool(_MINOR.search(general.lower())))
        if (currency := _currency_in(general)) or minor:
            return Unit(currency, minor=minor)
    beside = _beside(table, name, _UNIT_COLUMN) if _QUANTITY.search(name) else None
    return Unit(column=beside.name) if beside else None


def _currency_in(text: str) -> str:
    """The one currency that a text names, unless it speaks of converting or of a row's own."""
    lowered = text.lower()
    found = {code for code, words in _CURRENCY_WORDS.items() if re.search(words, lowered)}
    found.update(re.findall(rf"\b(?:{_CODES})\b", text))
    varies = re.search(r"'s currency|local currency|\bvaluta d|\b(convert|before|until)\b", lowered)
    is_rate = re.search(r"\b(per|for (one|1)) (euro|eur|usd|gbp)\b|\b(rate|cambio)\b", lowered)
    return found.pop() if len(found) == 1 and not varies and not is_rate else ""


def _beside(table: Table, name: str, pattern: re.Pattern[str]) -> Column | None:
    """The column that gives the unit: the only one, or the one that begins like the number."""
    found = [(c, named[1]) for c in table.columns if (named := pattern.fullmatch(words_of(c)))]
    found = [(c, start) for c, start in found if kind_of(c.type) == "text" or is_id(table, c)]
    own = [column for column, start in found if start and name.startswith(start)]
    return own[0] if own else found[0][0] if len(found) == 1 else None


def _by_column(beside: Column, stats: TableStats, minor: bool) -> Unit:
    own = stats.of(beside)
    only = str(own.values[0]).upper() if own.distinct == 1 and own.values and not own.nulls else ""
    if re.fullmatch("[A-Z]{3}", only):
        return Unit(only, minor=minor)
    return Unit(column=beside.name, minor=minor)
