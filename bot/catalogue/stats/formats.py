"""Recognises how values are written: dates, numbers as text, and keys with a prefix."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import lru_cache

from bot.catalogue.stats.types import Format, Scalar
from bot.sql.catalogue import Column
from bot.text.tokens import name_words

MOST_FORMATS = 5
OTHER = "other text"
DIGITS = "digits as text"

_LONGEST = 48
_TO_SHAPE = str.maketrans("012345678", "9" * 9)
_TIME = r"(?P<time>[ T]99?:99(?P<seconds>:99(?:\.9+)?)?(?P<zone> ?(?:Z|UTC|[+-]99(?::?99)?))?)?"
_YEAR_FIRST = re.compile(rf"9999(?P<mark>[-/.])99(?P=mark)99{_TIME}")
_YEAR_LAST = re.compile(rf"99?(?P<mark>[-/.])99?(?P=mark)(?P<year>9999|(?<=/)99){_TIME}")
_PREFIXED = re.compile(r"([A-Za-z]{1,8}[-_:#/]?)9[9/-]*|([A-Za-z]{1,8}[_:#])(?=.*9)[A-Fa-f9]+")
_SHAPES = {
    "YYYY-MM": r"9999-99",
    "MM/YYYY": r"99/9999",
    "dates with the month's name": r"99?[ -][A-Za-z]{3,9}[ -]9999|[A-Za-z]{3,9} 99?,? 9999",
    DIGITS: r"-?9+",
    "numbers as text": r"-?9*\.9+",
    "numbers as text, with a decimal comma": r"-?(?:9+|9{1,3}(?:\.999)+),(?:99?|9{4,})",
    "numbers as text, with separators": r"-?9{1,3}(?:,999)+(?:\.9+)?|-?9{1,3}(?:\.999){2,}",
    "numbers as text, with a currency or % sign": r"[€$£] ?-?9[9.,]*|-?9[9.,]* ?[€$£%]",
    "numbers as text, with spaces around": r" *-?9[9.,]* *(?<= )| +-?9[9.,]*",
}
_TIME_WORD = re.compile(r"\b(at|on|ts|dt|time|timestamp|date|day|epoch|data|ora|giorno|il)\b")
_EPOCH = date(1970, 1, 1)
_SECONDS_A_DAY = 86_400
_DATES_AS_NUMBERS: tuple[tuple[str, float, float, Callable[[float], str]], ...] = (
    ("YYYYMMDD", 19000101, 99991231, lambda n: _day(*re.findall("^.{4}|..", str(int(n))))),
    ("Unix seconds", 3e8, 5e9, lambda n: str(_EPOCH + timedelta(n // _SECONDS_A_DAY))),
    ("Unix milliseconds", 3e11, 5e12, lambda n: str(_EPOCH + timedelta(n // 86_400_000))),
)


@dataclass
class Written:
    """A column's values, sorted by their format."""

    groups: dict[tuple[str, str], list[Scalar]] = field(default_factory=lambda: defaultdict(list))
    """By a format's name and prefix."""
    days: dict[Scalar, str] = field(default_factory=dict)
    """The ISO day of each value that is a date which can be read in only one way."""

    def formats(self, counts: Mapping[object, int], total: int) -> tuple[Format, ...]:
        """The commonest formats, or none if most values have no known one."""
        found = [
            Format(name, sum(counts[value] for value in values) / total, prefix)
            for (name, prefix), values in self.groups.items()
            if name != OTHER
        ]
        found = sorted(found, key=lambda f: (-f.share, f.name, f.prefix))[:MOST_FORMATS]
        rest = 1 - sum(known.share for known in found)
        if rest > 0.5:
            return ()
        return (*found, Format("other values", rest)) if rest * total > 0.5 else tuple(found)


def sort_by_format(column: Column, texts: Iterable[str], numbers: Iterable[float]) -> Written:
    found = Written()
    for text in texts:
        found.groups[_format(text[:_LONGEST].translate(_TO_SHAPE))].append(text)
    _add_unnumbered_ids(found)
    if _is_about_time(column):
        for number in numbers:
            _add_number(found, number, number, "")
        for digits in found.groups.pop((DIGITS, ""), []):
            _add_number(found, digits, int(digits), " as text")
    if any(re.match(r"0\d", str(digits)) for digits in found.groups.get((DIGITS, ""), ())):
        found.groups[f"{DIGITS}, some with leading zeros", ""] = found.groups.pop((DIGITS, ""))
    for name, prefix in list(found.groups):
        if name.startswith("NN"):
            _add_year_last(found, name)
        elif name.startswith("YYYY") and not name.startswith("YYYYMMDD"):
            for value in map(str, found.groups[name, prefix]):
                if day := _day(value[:4], value[5:7], value[8:10] or "1"):
                    found.days[value] = day
    return found


@lru_cache(maxsize=10_000)
def _format(shape: str) -> tuple[str, str]:
    """The name and prefix of a format. In `shape` every digit is 9; `NN` is a day or a month."""
    if "9" not in shape or len(shape) == _LONGEST:
        return OTHER, ""
    if found := _YEAR_FIRST.fullmatch(shape):
        return found["mark"].join(["YYYY", "MM", "DD"]) + _time_format(found), ""
    if found := _YEAR_LAST.fullmatch(shape):
        return found["mark"].join(["NN", "NN", "Y" * len(found["year"])]) + _time_format(found), ""
    if found := _PREFIXED.fullmatch(shape):
        return "ids that begin with", found[1] or found[2]
    return next((name for name, known in _SHAPES.items() if re.fullmatch(known, shape)), OTHER), ""


def _add_unnumbered_ids(found: Written) -> None:
    """Moves the other texts to a format whose prefix, such as `tx_`, they have."""
    keys = [key for key in found.groups if key[1][-1:] in ("_", "-", ":", "#")][:MOST_FORMATS]
    for text in found.groups.pop((OTHER, ""), []) if keys else ():
        key = next((key for key in keys if str(text).startswith(key[1])), (OTHER, ""))
        found.groups[key].append(text)


def _time_format(found: re.Match[str]) -> str:
    if not found["time"]:
        return ""
    zone = " with a time zone" if found["zone"] else ""
    return f"{found['time'][0]}HH:MM{':SS' if found['seconds'] else ''}{zone}"


def _is_about_time(column: Column) -> bool:
    words = " ".join(name_words(column.name))
    return bool(_TIME_WORD.search(words) or re.search("date|timestamp", column.type.lower()))


def _add_number(found: Written, value: Scalar, number: float, suffix: str) -> None:
    for name, least, most, read in _DATES_AS_NUMBERS:
        if least <= number <= most and (day := read(number)):
            found.groups[name + suffix, ""].append(value)
            found.days[value] = day
            return
    found.groups[DIGITS if suffix else OTHER, ""].append(value)


def _add_year_last(found: Written, name: str) -> None:
    """Tells day from month by the values above 12, and reads the dates if that settles it."""
    values = found.groups.pop((name, ""))
    parts = [re.findall(r"\d+", str(value))[:3] for value in values]
    day_first, month_first = (any(int(part[n]) > 12 for part in parts) for n in (0, 1))
    european = name.replace("NN", "DD", 1).replace("NN", "MM")
    american = name.replace("NN", "MM", 1).replace("NN", "DD")
    if day_first == month_first:
        found.groups[f"{european} {'mixed with' if day_first else 'or'} {american}", ""] = values
        return
    found.groups[european if day_first else american, ""] = values
    for value, (first, second, year) in zip(values, parts, strict=True):
        month, day = (second, first) if day_first else (first, second)
        if len(year) == 4 and (read := _day(year, month, day)):
            found.days[value] = read


def _day(year: str, month: str, day: str) -> str:
    """The ISO form of a day; empty if there is no such day."""
    try:
        return date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return ""
