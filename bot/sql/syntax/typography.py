"""Undoes what a phone or a word processor does to SQL: curly quotes and special spaces."""

import re

from bot.phrases import phrase
from bot.sql.catalogue import Catalogue
from bot.sql.dialects import dialect_of
from bot.sql.syntax.parse import MOST_CHARACTERS, Unreadable

_SPACES = "\u00a0\u2000-\u200b\u202f\u205f\u2060\u3000"
_PIECES = rf"""
    --[^\n]* | /\*.*?(?:\*/|\Z) | `[^`]*` | (?<=\w)’(?=\w)
    | (?P<space>[{_SPACES}])
    | (?:‘|(?<!\w)’) (?P<single>(?:[^‘’']|[‘’]{{2}}|(?<=\w)'(?=\w))*+) [‘’](?!\w)
    | [“”„] (?P<double>[^“”"\n]*) [“”]
    | (?P<unclear>[‘’“”„'"])
"""
_BEFORE_VALUE = re.compile(r"(?:[=<>]|\|\||\b(?:I?LIKE|THEN|ELSE|BETWEEN|IN\s*\())\s*$", re.I)


def straightened(text: str, catalogue: Catalogue) -> str:
    """Replaces curly quotes and special spaces, except inside straight quotes and comments."""
    if len(text) > MOST_CHARACTERS or not re.search(f"[‘’“”„{_SPACES}]", text):
        return text
    dialect = dialect_of(catalogue.dialect)
    pattern = f"{dialect.quoted_text}|{_PIECES}"
    names = {name.casefold() for name in re.findall(r"\bAS\s+[“”„\"]?([^“”\"\n,]+)", text, re.I)}
    names |= {column.name.casefold() for table in catalogue.tables for column in table.columns}
    pieces, end, is_value = [], 0, False
    for found in re.finditer(pattern, text, re.S | re.X):
        pieces.append(text[end : found.start()])
        end = found.end()
        if found["space"]:
            pieces.append(" ")
            continue
        before = text[max(found.start() - 40, 0) : found.start()]
        listed = is_value and bool(re.search(r"['’”\"]\s*,\s*$", before))
        ranged = is_value and bool(re.search(r"\bBETWEEN\s*\S+\s+AND\s*$", before, re.I))
        is_value = listed or ranged or bool(_BEFORE_VALUE.search(before))
        if found["unclear"]:
            raise _unclear(found)
        if found["single"] is not None:
            pieces.append("'" + re.sub("[‘’]{2}|'", "''", found["single"]) + "'")
        elif (word := found["double"]) is None:
            pieces.append(found[0])
        elif not is_value or text[end : end + 1] == ".":
            pieces.append(dialect.quoted(word))
        elif word.casefold() in names:
            raise _unclear(found)
        else:
            pieces.append("'" + word.replace("'", "''") + "'")
    return "".join([*pieces, text[end:]])


def _unclear(found: re.Match[str]) -> Unreadable:
    return Unreadable(
        phrase(
            "The SQL has curly quotes, and the meaning of the quote at {near} is unclear. Put"
            " straight quotes (') around each text, and write an apostrophe inside it as ''.",
            near=" ".join(found.string[found.start() : found.start() + 30].split()),
        )
    )
