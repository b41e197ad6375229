"""The plain brief: describes the warehouse to a small model, within a number of tokens.

Models cache a prompt's prefix, so as much as possible goes into the part that never changes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.catalogue import ddl
from bot.catalogue.ddl import count_tokens
from bot.catalogue.profiles import event_dates, is_key
from bot.catalogue.snapshot import CatalogueSnapshot, MatchedQuestion
from bot.catalogue.table_search import Ranking
from bot.sql.catalogue import Column, Table
from bot.sql.dialects.quoting import column_name, literal
from bot.sql.join_graph import connect, connecting_hops, neighbours
from bot.text.tokens import is_common, name_stems, plain

STABLE_SHARE = 0.8
HINTS_SHARE = 0.25
MOST_TABLES = 10
MOST_MATCHES = 6
MOST_LISTS = 3
WIDE = 14
"""The columns to which a table is cut when it does not fit."""


@dataclass(frozen=True)
class PromptContext:
    stable: str
    """The same for every question, given the same number of tokens."""
    specific: str
    tables: tuple[str, ...]
    """The labels of the tables that bear on the question, best first."""


def build_context(
    snapshot: CatalogueSnapshot,
    question: MatchedQuestion,
    tokens: int,
    required: Sequence[Table],
    terse: bool = False,
) -> PromptContext:
    """Builds the context. `terse` omits hints that repeat the whole schema or are guesses."""
    stable, has_notes = snapshot.once(whole_schema, tokens)
    ranking = snapshot.rank(question, MOST_TABLES)
    room = tokens - count_tokens(stable) - 1
    leading = _leading(snapshot, question, ranking, required)
    tables = list({id(t): t for t in (*required, *leading, *ranking.tables)}.values())
    lines: list[str] = []
    if not stable:
        reserved = sum(count_tokens(h) + 1 for h in _hints(snapshot, question, leading, True))
        space = room - min(reserved, int(room * HINTS_SHARE))
        top = max(ranking.scores.values(), default=0)
        tables = [
            t
            for t in tables
            if t in leading or _is_likely(snapshot, t, leading, ranking.score(t) / (top or 1))
        ]
        tables, lines = _fitted(snapshot, question, tables or _central(snapshot), leading, space)
        leading = [table for table in leading if table in tables]
        room -= sum(count_tokens(line) + 1 for line in lines)
        has_notes = True
    hints = _hints(
        snapshot, question, leading, has_notes, None if stable else tables, terse and bool(stable)
    )
    for hint in hints:
        if (cost := count_tokens(hint) + 1) <= room:
            lines.append(hint)
            room -= cost
    return PromptContext(stable, "\n".join(lines), tuple(map(snapshot.catalogue.label, tables)))


def whole_schema(snapshot: CatalogueSnapshot, tokens: int) -> tuple[str, bool]:
    """The whole schema, or nothing if it does not fit, and whether it includes descriptions."""
    tables, room = snapshot.catalogue.tables, int(tokens * STABLE_SHARE)
    if 2 * sum(len(table.columns) for table in tables) <= room:
        for notes in (True, False):
            text = "\n".join(ddl.create_table(snapshot, table, notes=notes) for table in tables)
            if count_tokens(text) <= room:
                return text, notes
    return "", False


def _leading(
    snapshot: CatalogueSnapshot,
    question: MatchedQuestion,
    ranking: Ranking,
    required: Sequence[Table],
) -> list[Table]:
    """The few tables that between them explain the question, and those that join them."""
    found = list(required)
    top = max(ranking.scores.values(), default=0)
    covered: set[object] = set()
    for table in ranking.tables:
        names = {s for n in (table.name, *(c.name for c in table.columns)) for s in name_stems(n)}
        own = set(name_stems(table.name))
        clues: set[object] = {t.text for t in question.terms if not t.weak and names & {*t.senses}}
        clues |= {("table", t.text) for t in question.terms if own and own <= {*t.senses}}
        clues |= {m.span for m in question.matches if m.place[:2] == (table.schema, table.name)}
        if clues - covered and ranking.score(table) >= top / 8 and len(found) < 5:
            found.append(table)
            covered |= clues
    return list(connect(snapshot.catalogue, found))


def _is_likely(
    snapshot: CatalogueSnapshot, table: Table, leading: Sequence[Table], share: float
) -> bool:
    """Whether a further table is worth its tokens. `share` is its score divided by the best."""
    beside = any(hop.right in leading for hop in neighbours(snapshot.catalogue, table))
    return share >= 0.5 or (beside and share >= 0.1)


def _central(snapshot: CatalogueSnapshot) -> list[Table]:
    """For a question that matches nothing: the tables that most others lead to or from."""
    tables = snapshot.catalogue.tables
    return sorted(tables, key=lambda t: (t.is_view, -len(t.foreign_keys)))[:MOST_TABLES]


def _fitted(
    snapshot: CatalogueSnapshot,
    question: MatchedQuestion,
    tables: list[Table],
    leading: list[Table],
    room: int,
) -> tuple[list[Table], list[str]]:
    """The tables that fit, and their statements. Each leaves room for those after it."""
    kept: list[tuple[Table, bool, set[str] | None]] = []
    for position, table in enumerate(tables):
        share = room // max(1, min(4, len(tables)) - position)
        narrow = needed_columns(snapshot, question, table)
        for notes, only, most in (
            (table in leading, None, share),
            (False, None, share),
            (table in leading, narrow, share),
            (False, narrow, room),
        ):
            text = ddl.create_table(snapshot, table, notes=notes, only=only, beside=tables)
            if count_tokens(text) + 1 <= most:
                kept.append((table, notes, only))
                room -= count_tokens(text) + 1
                break
    shown = [table for table, _, _ in kept]
    return shown, [
        ddl.create_table(snapshot, table, notes=notes, only=only, beside=shown)
        for table, notes, only in kept
    ]


def needed_columns(
    snapshot: CatalogueSnapshot, question: MatchedQuestion, table: Table
) -> set[str]:
    """The columns to keep of a table that is too wide."""
    matched = {m.place[2] for m in question.matches if m.place[:2] == (table.schema, table.name)}
    linking = {*table.primary_key, *(name for key in table.foreign_keys for name in key.columns)}
    dates = event_dates(snapshot.profiles, table)[:1]

    def need(column: Column) -> float:
        value = 2 * (column.name in matched) + (column.name in table.primary_key)
        return value + 2 * _fit(question, column) + (column.name in linking or column in dates)

    return {column.name for column in sorted(table.columns, key=need, reverse=True)[:WIDE]}


def _fit(question: MatchedQuestion, column: Column) -> float:
    """How much of a column's name the question holds, from 0 to 1."""
    words = name_stems(column.name)
    found = (max((t.senses.get(word, 0) for t in question.terms), default=0) for word in words)
    return sum(found) / max(len(words), 1)


def _hints(
    snapshot: CatalogueSnapshot,
    question: MatchedQuestion,
    leading: Sequence[Table],
    has_notes: bool,
    shown: Sequence[Table] | None = None,
    terse: bool = False,
) -> Iterator[str]:
    """Comment lines, the most useful first."""
    catalogue = snapshot.catalogue
    for term, meaning in question.glossary.items():
        yield f'-- "{ddl.short(term, 60)}" means: {ddl.short(meaning, 400)}'
    if snapshot.gateway.sends_values:
        yield from _stored_values(snapshot, question, leading, shown)
    for hop in () if terse else connecting_hops(catalogue, leading):
        pairs = (
            f"{column_name(hop.left, own, catalogue)} = {column_name(hop.right, other, catalogue)}"
            for own, other in hop.pairs
        )
        yield f"-- join: {' AND '.join(pairs)}"
    yield from _value_lists(snapshot, question, leading, has_notes, terse)
    for table in () if has_notes else leading:
        for column in table.columns:
            if _fit(question, column) >= 0.45 and (note := ddl.note(table, column)):
                yield f"-- {column_name(table, column.name, catalogue)}: {note}"


def _stored_values(
    snapshot: CatalogueSnapshot,
    question: MatchedQuestion,
    leading: Sequence[Table],
    shown: Sequence[Table] | None,
) -> Iterator[str]:
    catalogue = snapshot.catalogue
    found = [
        (table, match)
        for match in question.matches
        if (table := catalogue.find(match.place[1], match.place[0]))
        and (shown is None or table in shown)
    ]
    found.sort(key=lambda pair: (pair[0].is_view, pair[0] not in leading))
    places: dict[str, list[str]] = {}
    for table, match in found:
        if snapshot.gateway.may_send(match.place, match.value, match.text):
            claim = f"{literal(match.value, catalogue.dialect)} is a value of"
        else:
            claim = f'"{match.text}" is {"close to" if match.whole else "part of"} a value of'
        if claim in places or len(places) < MOST_MATCHES:
            places.setdefault(claim, []).append(column_name(table, match.place[2], catalogue))
    for claim, columns in places.items():
        yield f"-- {claim} {', '.join(list(dict.fromkeys(columns))[:4])}"


def _value_lists(
    snapshot: CatalogueSnapshot,
    question: MatchedQuestion,
    leading: Sequence[Table],
    has_notes: bool,
    terse: bool,
) -> Iterator[str]:
    """All of a small column's values, for a word that may be one of them in other words."""
    matched = {position for match in question.matches if match.whole for position in match.span}
    unknown = [
        term
        for term in question.terms
        if term.position not in matched
        and not is_common(plain(term.text))
        and not snapshot.search.knows(term)
    ]
    named = any(term.text[0].isupper() and term.position > 0 for term in unknown)
    unknown = unknown if named or not terse else []
    lists: dict[frozenset[str], tuple[float, str]] = {}
    for table in _with_parents(snapshot, leading) if unknown or not has_notes else ():
        for column in table.columns:
            values = ddl.listable(snapshot, table, column)
            few = bool(ddl.enumerated(snapshot, table, column))
            if not values or is_key(table, column) or (few and has_notes):
                continue
            fit, rows = _fit(question, column), table.row_count or 0
            repeats = rows >= 2 * len(values) or len(table.columns) <= 3
            if (few and table in leading) or (unknown and fit >= 0.45) or (named and repeats):
                name = column_name(table, column.name, snapshot.catalogue)
                line = f"-- {name} is one of {ddl.listed(values, snapshot.catalogue.dialect)}"
                lists.setdefault(frozenset(values), (fit + (table in leading), line))
    yield from (
        line
        for _, line in sorted(lists.values(), key=lambda e: -e[0])[: 1 if terse else MOST_LISTS]
    )


def _with_parents(snapshot: CatalogueSnapshot, tables: Sequence[Table]) -> list[Table]:
    keys = (key for table in tables for key in table.foreign_keys)
    parents = (snapshot.catalogue.find(key.target_table, key.target_schema) for key in keys)
    return [*tables, *(parent for parent in parents if parent and parent not in tables)]
