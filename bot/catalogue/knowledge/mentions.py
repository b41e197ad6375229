"""Splits a description into sentences, and finds the names in them."""

import re
from collections.abc import Iterator

from bot.sql.catalogue import Catalogue, Table

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n\s*\n|\n(?=\s*[-*•A-Z])")
_NAME = re.compile(r"""[`"“«]([\w$. ]+)[`"”»]|([\w$]+(?:\.[\w$]+)*)""")


def sentences(text: str) -> list[str]:
    return [" ".join(part.split()) for part in _SENTENCE_END.split(text) if part.strip()]


def names_in(text: str) -> Iterator[tuple[str, str]]:
    """Each word, dotted name or quoted name, with the text before it."""
    for found in _NAME.finditer(text):
        yield (found[1] or found[2]).strip(), text[: found.start()]


def table_named(catalogue: Catalogue, name: str, beside: Table) -> Table | None:
    """The table that a name means in a description of `beside`, whose schema is tried first."""
    only = catalogue.named(name.rpartition(".")[2])
    found = catalogue.find(name, beside.schema) or catalogue.labelled(name)
    return found or (only[0] if len(only) == 1 and "." not in name else None)
