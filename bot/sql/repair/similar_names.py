"""Which real name a wrong one can only have meant."""

import re
from collections.abc import Iterable

from rapidfuzz.distance import OSA

from bot.sql.catalogue import Catalogue
from bot.sql.describe.labels import singular


def squashed(name: str) -> str:
    """Without what models get wrong most: letter case, separators and the plural."""
    return singular(re.sub(r"[\W_]+", "", name).casefold())


def respellings(name: str, names: Iterable[str]) -> list[str]:
    """Those that differ only in case, failing that those that are equal once squashed."""
    names = list(dict.fromkeys(names))
    same = [other for other in names if other.casefold() == name.casefold()]
    return same or [other for other in names if squashed(other) == squashed(name)]


def is_hidden(name: str, catalogue: Catalogue) -> bool:
    """Whether `name` could mean a hidden column of any table."""
    return bool(respellings(name, (n for table in catalogue.tables for n in table.hidden_columns)))


def typos(name: str, names: Iterable[str]) -> list[str]:
    """One letter dropped, added or swapped. A changed letter or digit often makes another word."""
    wrong = squashed(name)

    def close(right: str) -> bool:
        same_digits = re.sub(r"\D", "", wrong) == re.sub(r"\D", "", right)
        slipped = len(wrong) != len(right) or sorted(wrong) == sorted(right)
        long_enough = max(len(wrong), len(right)) >= 5
        return same_digits and slipped and long_enough and OSA.distance(wrong, right) == 1

    return [other for other in dict.fromkeys(names) if close(squashed(other))]
