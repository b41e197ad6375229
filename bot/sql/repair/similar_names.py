"""Finds the real names that a misspelt one may mean."""

import re
from collections.abc import Iterable

from rapidfuzz.distance import OSA

from bot.sql.catalogue import Catalogue
from bot.text.names import singular


def normalised(name: str) -> str:
    """`name` without letter case, separators and the plural, which models often get wrong."""
    return singular(re.sub(r"[\W_]+", "", name).casefold())


def respellings(name: str, names: Iterable[str]) -> list[str]:
    """The names that differ only in case, or else those that are equal once normalised."""
    names = list(dict.fromkeys(names))
    same = [other for other in names if other.casefold() == name.casefold()]
    return same or [other for other in names if normalised(other) == normalised(name)]


def is_hidden(name: str, catalogue: Catalogue) -> bool:
    """Whether `name` could mean a hidden column of any table."""
    return bool(respellings(name, (n for table in catalogue.tables for n in table.hidden_columns)))


def typos(name: str, names: Iterable[str]) -> list[str]:
    """The names with one letter dropped, added or swapped. A changed one may be another word."""
    wrong = normalised(name)

    def close(right: str) -> bool:
        same_digits = re.sub(r"\D", "", wrong) == re.sub(r"\D", "", right)
        is_typo = len(wrong) != len(right) or sorted(wrong) == sorted(right)
        long_enough = max(len(wrong), len(right)) >= 5
        return same_digits and is_typo and long_enough and OSA.distance(wrong, right) == 1

    return [other for other in dict.fromkeys(names) if close(normalised(other))]
