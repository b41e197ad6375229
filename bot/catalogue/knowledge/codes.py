"""Finds what a column's codes mean: in its description, or in a code table."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from bot.catalogue.column_roles import is_id, label_rank, words_of
from bot.catalogue.knowledge.mentions import names_in
from bot.catalogue.profiles import Place, kind_of
from bot.catalogue.stats.types import ColumnStats, Scalar, Stats, stats_of
from bot.sql.catalogue import Catalogue, Column, Table
from bot.text.tokens import name_stems, name_words, stem, stems, subject_stems

LONGEST_LABEL = 60
_MOST_DOMAINS = 500

_CODE = r"""['"`“]?(?P<code>-?\d{1,4}|[A-Z][A-Z\d]{0,5}|(?<=['"`“])[a-z]{1,3})['"`”]?"""
_LABEL = r"(?P<label>[^\W\d_].*)"
_ITEMS = [
    re.compile(pattern)
    for pattern in (
        rf"{_CODE}\s*(?:=>?|:|->|→|\s[-–—]\s|\s(?:means|is|for|per|se|significa|indica)\s)\s*['\"]?{_LABEL}",
        rf"{_CODE}\s*\((?P<label>[^\W\d_][^()]*)\)",
        rf"(?P<code>-?\d{{1,4}})[ -](?!(?:to|or|and|a|o|e|if|when|quando)\b){_LABEL}",
        rf"(?P<label>[^\W\d_][^()]*?)\s*\({_CODE}\)",
    )
]
_BETWEEN_ITEMS = re.compile(r"[,;\n|/](?![^()]*\))|\.\s|\s(?:and|or|e|o)\s(?=\W?(?:\d|[A-Z]\b))")
_CODE_NAME = re.compile(r"\b(code|cd|cod|codice|id|key|value|valore|chiave)\b")
_DOMAIN_NAME = re.compile(
    r"\b(domain|type|kind|group|set|list|category|field|column|table|entity|class"
    r"|dominio|tipo|gruppo|ambito|campo|tabella|famiglia|categoria)\b"
)
_FILLER = stems("code cd cod codice id lookup lkp lu ref value list dim tab")


@dataclass(frozen=True)
class Codes:
    labels: tuple[tuple[Scalar, str], ...]
    source: Place | None = None
    """The column that holds the labels. None if they come from the description."""
    code_column: str = ""
    domain: tuple[str, str] | None = None
    """A column and its value, where one table explains the codes of many columns."""
    guessed: bool = False
    """Only the names and the values suggest that these codes are the column's."""


def find_codes(
    catalogue: Catalogue, stats: Stats, is_personal: Callable[[Table, Column], bool]
) -> dict[Place, Codes]:
    lists = _CodeLists(catalogue, stats, is_personal)
    found = {}
    for table in catalogue.tables:
        measured = stats_of(stats, table)
        for column in table.columns:
            own = measured.of(column)
            codes = described_codes(column.description, own) or lists.of(table, column, own)
            if codes:
                found[table.schema, table.name, column.name] = codes
    return found


def described_codes(description: str, stats: ColumnStats) -> Codes | None:
    """The codes in a text such as "1 = new, 2 = paid", if the column seems to hold them."""
    labels: dict[str, str] = {}
    if whole := re.fullmatch(r"[^()]*\(([^()]*[,;][^()]*)\)\W*", description):
        description = whole[1]
    for part in _BETWEEN_ITEMS.split(description) if description else ():
        part = part.strip(" .*•\t").removeprefix("- ")
        tries = (part, part.partition(": ")[2])
        if item := next(filter(None, (p.fullmatch(t) for t in tries[::-1] for p in _ITEMS)), None):
            label = re.sub(r"\s*\(.*", "", item["label"]).strip(" .'\"`")
            if len(label) <= LONGEST_LABEL and item["code"] != "NULL":
                labels.setdefault(item["code"], label)
    stored = {str(value) for value in stats.values}
    is_held = 2 * len(stored & labels.keys()) >= len(stored) and (stored or not stats.low)
    if len(set(labels.values())) < max(2, len(labels)) or not is_held or stats.examples:
        return None
    return Codes(tuple(labels.items()))


class _CodeLists:
    """The lists of codes that the small tables hold."""

    def __init__(
        self, catalogue: Catalogue, stats: Stats, is_personal: Callable[[Table, Column], bool]
    ) -> None:
        self._by_key: dict[Place, Codes] = {}
        self._by_word: dict[str, list[tuple[str, Codes]]] = defaultdict(list)
        self._domains: list[tuple[str, Codes]] = []
        for table in catalogue.tables:
            rows = stats_of(stats, table).contents
            kept = [c for c in table.columns if rows and c.name in rows[0]]
            label = _label_column([c for c in kept if not is_id(table, c)] or kept[1:], len(kept))
            # In a table of people, a title is not what tells one row from another.
            names = [label, *filter(label_rank, kept)] if label else []
            if label and not table.deprecated and not any(is_personal(table, c) for c in names):
                others = [c for c in kept if c is not label and not is_personal(table, c)]
                self._add(table, label, others, rows)

    def _add(
        self,
        table: Table,
        label: Column,
        others: Sequence[Column],
        rows: Sequence[dict[str, Scalar | None]],
    ) -> None:
        def codes(code: Column, chosen: Sequence[dict[str, Scalar | None]]) -> Codes | None:
            pairs = {
                value: text
                for row in chosen
                if (value := row[code.name]) is not None
                and (text := str(row[label.name] or "").strip())
                and len(text) <= LONGEST_LABEL
            }
            if len({row[code.name] for row in chosen}) < len(chosen) or not pairs:
                return None
            if len(set(pairs.values())) < 0.8 * len(pairs):
                return None
            ordered = sorted(pairs.items(), key=lambda p: (isinstance(p[0], str), p[0]))
            return Codes(tuple(ordered), (table.schema, table.name, label.name), code.name)

        named = [c for c in others if is_id(table, c) or _CODE_NAME.search(words_of(c))]
        borrowed = {name for key in table.foreign_keys for name in key.columns}
        for code in (c for c in named or others[:1] if c.name not in borrowed):
            if whole := codes(code, rows):
                self._by_key[table.schema, table.name, code.name] = whole
                for word in set(subject_stems(table.name)) - _FILLER:
                    self._by_word[word].append(("_".join(subject_stems(table.name)), whole))
            for domain in others if not whole or (code.name,) != table.primary_key else ():
                is_text = kind_of(domain.type) == "text" and domain is not code
                if is_text and _DOMAIN_NAME.search(words_of(domain)):
                    for name in sorted({str(row[domain.name]) for row in rows}):
                        part = codes(code, [row for row in rows if str(row[domain.name]) == name])
                        if part and len(self._domains) < _MOST_DOMAINS:
                            self._domains.append((name, replace(part, domain=(domain.name, name))))

    def of(self, table: Table, column: Column, stats: ColumnStats) -> Codes | None:
        if own := self._by_key.get((table.schema, table.name, column.name)):
            return own
        for key in table.foreign_keys:
            if key.columns == (column.name,):
                target = (key.target_schema, key.target_table, key.target_columns[0])
                return self._by_key.get(target)
        stored = {str(v) for v in stats.values} - {str(v) for v, _ in stats.placeholders}
        if not stored or table.primary_key == (column.name,):
            return None
        fitting = [
            (name, codes)
            for name, codes in self._candidates(column)
            if codes.source
            and codes.source[:2] != (table.schema, table.name)
            and len(stored & {str(code) for code, _ in codes.labels}) >= 0.75 * len(stored)
        ]
        said = {name for name, _ in names_in(column.description)}
        if len(stated := [codes for name, codes in fitting if codes.domain and name in said]) == 1:
            return stated[0]
        alike = {codes for name, codes in fitting if _is_named_for(name, table, column)}
        return replace(alike.pop(), guessed=True) if len(alike) == 1 else None

    def _candidates(self, column: Column) -> Iterator[tuple[str, Codes]]:
        yield from self._domains
        for word in dict.fromkeys(name_stems(column.name)):
            yield from self._by_word.get(word, ())[:_MOST_DOMAINS]


def _label_column(columns: Sequence[Column], width: int) -> Column | None:
    """The column that names a row. Of several, such as a first and a last name, none does."""
    best = max(map(label_rank, columns), default=0)
    found = [column for column in columns if label_rank(column) == best]
    if not best:
        return found[0] if width == 2 and found and kind_of(found[0].type) == "text" else None
    bare = [column for column in found if len(name_words(column.name)) == 1]
    return bare[0] if bare else found[0] if len(found) == 1 else None


def _is_named_for(name: str, table: Table, column: Column) -> bool:
    """Whether a list's name spells or abbreviates the column's, with or without its table's."""
    parts = [word for word in name_words(name) if stem(word) not in _FILLER]
    own = [word for word in name_words(column.name) if stem(word) not in _FILLER]
    words = [*own, *name_words(table.name)]
    return (
        bool(own)
        and all(any(_is_short_for(part, word) for part in parts) for word in own)
        and all(any(_is_short_for(part, word) for word in words) for part in parts)
    )


def _is_short_for(a: str, b: str) -> bool:
    """Whether one word is the other, or its first letter and some of the rest, as `tkt`."""
    short, long = sorted((stem(a), stem(b)), key=len)
    letters = iter(long)
    return len(short) > 1 and short[0] == long[0] and all(letter in letters for letter in short)
