"""Rules that find candidate ambiguities in a question. Probes then confirm or drop them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from bot.catalogue.profiles import event_dates, is_key
from bot.catalogue.snapshot import CatalogueSnapshot, MatchedQuestion
from bot.catalogue.value_search import Match
from bot.clarify import status_columns
from bot.clarify.candidates import DATE, AmbiguityCandidate, Chooser, Kind, ReadingCandidate, head
from bot.clarify.measured_entity import RelatedTable, Subject, is_money, is_named, measures
from bot.sql.catalogue import Catalogue, Table
from bot.sql.join_graph import Hop
from bot.text.time_words import time_words
from bot.text.tokens import Term, meanings, name_stems, stem, stems, subject_stems

MOST_OPTIONS = 4

_NET = stems("net netto")


@dataclass(frozen=True)
class RuleInput:
    snapshot: CatalogueSnapshot
    question: MatchedQuestion
    subject: Subject
    chooser: Chooser

    @cached_property
    def terms(self) -> list[Term]:
        return [term for term in self.question.terms if not term.weak]

    @cached_property
    def meant(self) -> frozenset[str]:
        """The stems that the question's terms may mean, without those of weak terms."""
        return meanings(self.terms)

    def kind(self, option: ReadingCandidate) -> str:
        return self.snapshot.profile(option.table, option.column).kind


def find_candidates(case: RuleInput) -> list[AmbiguityCandidate]:
    """Runs every rule, and keeps one candidate for each set of columns."""
    found: dict[object, AmbiguityCandidate] = {}
    for rule in (_tables, _measures, _statuses, _dates, _values, _columns, _joins, _copies):
        for candidate in rule(case):
            places = frozenset(
                (id(option.route), option.column.name) for option in candidate.options
            )
            found.setdefault(places, candidate)
    return list(found.values())


def date_options(case: RuleInput) -> list[ReadingCandidate]:
    """The dates of the nearest table that has any, or the one that the question names."""
    for route, column in case.subject.columns():
        option = ReadingCandidate(route, column)
        if case.kind(option) == "date" and case.chooser.picks(option, DATE):
            return [option]
    for route in case.subject.routes:
        dates = event_dates(case.snapshot.profiles, route.table)
        if options := [
            ReadingCandidate(route, c) for c in dates if not status_columns.means_cancelled(c.name)
        ]:
            return options
    return []


def _if_open(
    case: RuleInput, kind: Kind, term: str, options: list[ReadingCandidate], about: str, at: int = 0
) -> Iterator[AmbiguityCandidate]:
    """A candidate, if several options are still open and near the subject by joins."""
    remaining = case.chooser.open_among(options, about, at) if len(options) > 1 else options
    nearest = min((len(option.route.path) for option in remaining), default=0)
    remaining = [option for option in remaining if len(option.route.path) <= nearest + 1]
    if len(remaining) > 1:
        yield AmbiguityCandidate(kind, term, tuple(remaining[:MOST_OPTIONS]))


def _measures(case: RuleInput) -> Iterator[AmbiguityCandidate]:
    for term in case.terms:
        options = [
            ReadingCandidate(route, column)
            for route, column in case.subject.columns()
            if measures(case.snapshot, route.table, column, term)
        ]
        options.sort(key=lambda o: (len(o.route.path), _NET.isdisjoint(name_stems(o.column.name))))
        if options and not _names_table(case, term) and not case.chooser.is_compound(term, options):
            words = name_stems(options[0].column.name)
            about = next(filter(term.means, words), stem(term.text.lower()))
            yield from _if_open(case, "measure", term.text, options, about, term.position)


def _columns(case: RuleInput) -> Iterator[AmbiguityCandidate]:
    for term in case.terms:
        options = [
            option
            for route, column in case.subject.columns()
            if term.means(head(column))
            and not is_key(route.table, column)
            and case.kind(option := ReadingCandidate(route, column)) == "text"
        ]
        if options and not _names_table(case, term) and not case.chooser.is_compound(term, options):
            yield from _if_open(
                case, "column", term.text, options, head(options[0].column), term.position
            )


def _values(case: RuleInput) -> Iterator[AmbiguityCandidate]:
    by_span: dict[range, list[Match]] = defaultdict(list)
    for match in case.question.matches:
        if match.whole and not case.snapshot.search.names_something(match.text.lower()):
            by_span[match.span].append(match)
    for matches in by_span.values():
        found = [
            (match, ReadingCandidate(route, column, match.value))
            for route, column in case.subject.columns()
            for match in matches
            if match.place == (route.table.schema, route.table.name, column.name)
        ]
        best = max((match.score for match, _ in found), default=0)
        options = [option for match, option in found if match.score == best]
        options = [o for o in options if not any(_leads_through(o, other) for other in options)]
        if options:
            heads = {head(option.column) for option in options}
            about = heads.pop() if len(heads) == 1 else ""
            yield from _if_open(
                case, "value", matches[0].text, options, about, matches[0].span.start
            )


def _leads_through(option: ReadingCandidate, other: ReadingCandidate) -> bool:
    """Whether `other` is the key that points at `option`, which makes them one reading."""
    last = option.route.path[-1] if option.route.path else None
    pair = (other.column.name, option.column.name)
    return last is not None and last.left is other.table and pair in last.pairs


def _joins(case: RuleInput) -> Iterator[AmbiguityCandidate]:
    by_table: dict[int, list[RelatedTable]] = defaultdict(list)
    for route in case.subject.routes:
        by_table[id(route.table)].append(route)
    valued = {match.place[:2] for match in case.question.matches if match.whole}
    for routes in by_table.values():
        table = routes[0].table
        others = [c for c in table.columns if head(c) in case.meant]
        covered = (table.schema, table.name) in valued or any(not is_key(table, c) for c in others)
        if len(routes) > 1 and is_named(table, case.meant) and not covered:
            options = [
                ReadingCandidate(route, column)
                for route in routes
                if (column := table.column(route.path[-1].pairs[0][1]))
            ]
            word = subject_stems(table.name)[-1]
            term = next(term for term in case.terms if term.means(word))
            yield from _if_open(case, "join", term.text, options, word)


def _dates(case: RuleInput) -> Iterator[AmbiguityCandidate]:
    if words := time_words(case.question.text):
        yield from _if_open(case, "date", words, date_options(case), DATE)


def _statuses(case: RuleInput) -> Iterator[AmbiguityCandidate]:
    """Cancelled rows in the subject's table, or in the header table that it is a line of."""
    subject = case.subject.table
    undated = not event_dates(case.snapshot.profiles, subject)
    for route in case.subject.routes:
        shares_name = set(subject_stems(route.table.name)) < set(name_stems(subject.name))
        dated = undated and event_dates(case.snapshot.profiles, route.table)
        if not route.path or (len(route.path) == 1 and (shares_name or dated)):
            options = status_columns.status_options(case.snapshot, route)
            if options and not status_columns.is_settled(case.snapshot, case.question, options):
                yield AmbiguityCandidate("status", options[0].column.name, tuple(options))
            if options:
                return


def _tables(case: RuleInput) -> Iterator[AmbiguityCandidate]:
    """Similar tables that fit one word, such as `online_orders` and `store_orders`."""
    question = case.question
    said = {*(s for t in question.terms for s in t.senses), *name_stems(question.text)}
    stored = [(t, subject_stems(t.name)) for t in case.snapshot.catalogue.tables if not t.is_view]
    asked: list[list[Table]] = []
    for term in case.terms:
        meant = meanings([term])
        tables = [table for table, name in stored if not meant.isdisjoint(name)]
        named = [table for table in tables if is_named(table, question.meant)] or tables
        alike = [table for table in named if _alike(table, named[0])]
        if len(alike) < 2 or alike in asked:
            continue
        words = [{*name_stems(table.name), *name_stems(table.schema)} for table in alike]
        shared = set.intersection(*(set(subject_stems(table.name)) for table in alike))
        if shared <= said and not said & (set.union(*words) - set.intersection(*words)):
            asked.append(alike)
            options = [ReadingCandidate(RelatedTable(table), table.columns[0]) for table in alike]
            yield AmbiguityCandidate("table", term.text, tuple(options[:MOST_OPTIONS]))


def _copies(case: RuleInput) -> Iterator[AmbiguityCandidate]:
    """A column that a side table holds too, under the same key: an extract, or a snapshot."""
    named = (RelatedTable(t) for t in case.snapshot.catalogue.tables if is_named(t, case.meant))
    routes = {id(route.table): route for route in (*named, *reversed(case.subject.routes))}
    valued = {match.place for match in case.question.matches if match.whole}
    for route in routes.values():
        table = route.table
        for hop in _to_copies(case.snapshot.catalogue, table):
            for copied in hop.right.columns:
                column, words = table.column(copied.name), name_stems(copied.name)
                own = set(words) - set(name_stems(table.name)) or set(words)
                asked = not own.isdisjoint(case.question.meant)
                if not column or column.name in table.primary_key:
                    continue
                if asked or (table.schema, table.name, column.name) in valued:
                    copy = ReadingCandidate(RelatedTable(hop.right, (*route.path, hop)), copied)
                    said = (t.text for t in case.question.terms[::-1] if any(map(t.means, words)))
                    term = next(said, column.name)
                    yield AmbiguityCandidate(
                        "column", term, (ReadingCandidate(route, column), copy)
                    )


def _to_copies(catalogue: Catalogue, table: Table) -> Iterator[Hop]:
    parents = {key.target_table for key in table.foreign_keys if not key.inferred}
    for other in catalogue.tables if table.primary_key else ():
        if (
            set(subject_stems(table.name)) < set(name_stems(other.name))
            and other.name not in parents
            and all(table.column(column.name) for column in other.columns)
            and all(map(other.column, table.primary_key))
            and (other.row_count or 0) <= (table.row_count or 0)
        ):
            keys = (other.column(name) for name in table.primary_key)
            pairs = tuple(zip(table.primary_key, (key.name for key in keys if key), strict=True))
            yield Hop(table, other, pairs, to_one=True, inferred=True)


def _alike(a: Table, b: Table) -> bool:
    ours, theirs = ({c.name.casefold() for c in t.columns if not is_key(t, c)} for t in (a, b))
    return len(ours & theirs) * 2 > len(ours | theirs)


def _names_table(case: RuleInput, term: Term) -> bool:
    meant = meanings([term])
    return not is_money(term) and any(is_named(r.table, meant) for r in case.subject.routes)
