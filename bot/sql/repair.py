"""Mends the mechanical slips in a model's draft."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bot.errors import SqlError
from bot.phrases import Phrase
from bot.sql.catalogue import Catalogue
from bot.sql.query import Query, prepare


@dataclass(frozen=True)
class Repaired:
    query: Query
    changes: tuple[Phrase, ...]


def repair(text: str, catalogue: Catalogue, functions: Iterable[str] = ()) -> Repaired:
    fenced = re.search(r"```(?:sql)?(.*?)```", text, re.S)
    return Repaired(prepare(fenced[1] if fenced else text, catalogue, functions), ())


def advice(error: SqlError, text: str, catalogue: Catalogue) -> str:
    return str(error)
