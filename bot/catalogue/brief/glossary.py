"""The glossary terms that a text needs, with the terms that those rest on."""

from collections.abc import Iterable, Mapping

from bot.catalogue.brief.text import one_line
from bot.catalogue.snapshot import CatalogueSnapshot

TITLE = "The team's terms:"


def glossary_lines(entries: Mapping[str, str]) -> list[str]:
    return [f"- {one_line(term)}: {one_line(meaning)}" for term, meaning in entries.items()]


def needed_terms(snapshot: CatalogueSnapshot, texts: Iterable[str]) -> dict[str, str]:
    """The entries that each text uses, directly or through a definition, the nearest first."""
    found: dict[str, str] = {}
    for text in texts:
        waiting = [text]
        while waiting:
            for term, meaning in snapshot.terms_in(waiting.pop(0)).items():
                if term not in found:
                    found[term] = meaning
                    waiting.append(meaning)
    return found
