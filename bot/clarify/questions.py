"""Turns a candidate into an `Ambiguity`: a question, and readings with their assumptions."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from bot.catalogue.ddl import short
from bot.catalogue.snapshot import CatalogueSnapshot
from bot.clarify import status_columns
from bot.clarify.candidates import AmbiguityCandidate, ReadingCandidate
from bot.clarify.probes import Evidence, kept_rows
from bot.phrases import Language, Phrase, phrase
from bot.sql.dialects.quoting import column_name, literal, table_name
from bot.text.tokens import name_words
from bot.workflow.assumptions import (
    AllRows,
    Assumption,
    ColumnMeaning,
    DateColumn,
    IncludedTable,
    JoinMeaning,
    RowFilter,
    ValueMeaning,
)
from bot.workflow.proposals import Ambiguity, Reading

LONGEST_LABEL = 70

_Described = tuple[Phrase | str, Phrase | str, Assumption]
"""A reading's label, its detail and what it assumes."""


@dataclass(frozen=True)
class Measured:
    evidence: Evidence
    table: str
    """The table whose rows were counted."""
    additive: bool
    in_period: bool


def to_ambiguity(
    snapshot: CatalogueSnapshot,
    candidate: AmbiguityCandidate,
    kept: Sequence[int],
    measured: Measured | None,
    language: Language,
) -> Ambiguity:
    """The question about the options at the positions `kept`. The first is recommended."""
    kind, options = candidate.kind, [candidate.options[n] for n in kept]
    described = [_describe(snapshot, candidate, option, options) for option in options]
    readings = []
    for place, (option, (label, detail, assumption)) in enumerate(
        zip(options, described, strict=True)
    ):
        details = [detail]
        is_private = kind == "measure" and snapshot.gateway.is_personal(option.table, option.column)
        if measured and not is_private:
            rival = int(place == 0)
            details.insert(
                0, _figure(kind, measured, kept[place], kept[rival], described[rival][0])
            )
        reading = Reading(
            label=language.say(label),
            detail=" · ".join(map(language.say, details)),
            assumptions=(assumption,),
            recommended=place == 0,
            columns=() if kind == "table" else (_labelled(snapshot, option),),
        )
        readings.append(reading)
    question = language.say(_question(snapshot, candidate))
    return Ambiguity.of(candidate.term, question, readings, multiple=kind == "table", kind=kind)


def which_meaning(term: str) -> Phrase:
    return phrase("What do you mean by “{term}”?", term=term)


def _question(snapshot: CatalogueSnapshot, candidate: AmbiguityCandidate) -> Phrase:
    term, table = candidate.term, snapshot.catalogue.label(candidate.options[0].table)
    match candidate.kind:
        case "status":
            return phrase("Some rows of {table} were called off. Should they count?", table=table)
        case "date":
            return phrase("Which date should “{term}” go by?", term=term)
        case "value":
            return phrase("“{term}” appears in several places. Which do you mean?", term=term)
        case "table":
            return phrase("Several tables fit “{term}”. Which should count?", term=term)
        case _:
            return which_meaning(term)


def _labelled(snapshot: CatalogueSnapshot, option: ReadingCandidate) -> str:
    return f"{snapshot.catalogue.label(option.table)}.{option.column.name}"


def _describe(
    snapshot: CatalogueSnapshot,
    candidate: AmbiguityCandidate,
    option: ReadingCandidate,
    rivals: Sequence[ReadingCandidate],
) -> _Described:
    catalogue, table, term = snapshot.catalogue, option.table, candidate.term
    if candidate.kind == "table":
        label, included = catalogue.label(table), table_name(table, catalogue)
        detail = short(table.description) or label
        return short(label, LONGEST_LABEL), detail, IncludedTable(term=term, table=included)
    column = column_name(table, option.column.name, catalogue)
    if candidate.kind == "status":
        return _describe_status(snapshot, option, column)
    stored = (table.schema, table.name, option.column.name)
    other_paths = [r for r in rivals if r.table is table and r.route is not option.route]
    join = _join(snapshot, option) if other_paths else ""
    assumption: Assumption
    if candidate.kind == "date":
        assumption = DateColumn(column=column, join=join)
    elif candidate.kind == "join":
        assumption = JoinMeaning(term=term, table=table_name(table, catalogue), join=join)
    elif option.value is None or not snapshot.gateway.may_send(stored, option.value, term):
        assumption = ColumnMeaning(term=term, column=column, join=join)
    else:
        condition = f"{column} = {literal(option.value, catalogue.dialect)}"
        assumption = ValueMeaning(term=term, condition=condition, join=join)
    words = " ".join(name_words(option.column.name))
    if other_paths:
        other = other_paths[0].route.path
        hop = next(own for own in option.route.path if all(own is not h for h in other))
        key = " ".join(w for w in name_words(hop.pairs[0][0]) if w not in ("id", "key"))
        words = key if candidate.kind == "join" else f"{key}: {words}"
    elif any(rival.table is not table for rival in rivals):
        words = f"{words} ({' '.join(name_words(table.name))})"
    label = short(words.capitalize() or option.column.name, LONGEST_LABEL)
    return label, short(option.column.description) or _labelled(snapshot, option), assumption


def _join(snapshot: CatalogueSnapshot, option: ReadingCandidate) -> str:
    catalogue = snapshot.catalogue
    return " AND ".join(
        f"{column_name(hop.left, own, catalogue)} = {column_name(hop.right, other, catalogue)}"
        for hop in option.route.path
        for own, other in hop.pairs
    )


def _describe_status(
    snapshot: CatalogueSnapshot, option: ReadingCandidate, column: str
) -> _Described:
    shown = _labelled(snapshot, option)
    if option.excluded is None:
        detail = phrase("Every row counts, whatever {column} says.", column=shown)
        return phrase("Count them all"), detail, AllRows(column=column)
    condition = kept_rows(snapshot, option, column)
    label = phrase("Leave them out")
    if option.excluded and snapshot.gateway.may_list(option.table, option.column, option.excluded):
        label = phrase("Leave out {values}", values=[f"“{short(v, 20)}”" for v in option.excluded])
    elif option.excluded:
        # Labels reach later prompts too, so neither label nor condition may quote a stored value.
        markers = dict.fromkeys(map(status_columns.marker, option.excluded))
        condition = " AND ".join(f"LOWER({column}) NOT LIKE '%{marker}%'" for marker in markers)
        if snapshot.profile(option.table, option.column).has_nulls:
            condition = f"({condition} OR {column} IS NULL)"
        if any(marker in status_columns.REFUNDED for marker in markers):
            label = phrase("Leave them out, and those that were given back")
    detail = phrase("Rows that {column} marks this way do not count.", column=shown)
    return label, detail, RowFilter(condition=condition)


def _figure(kind: str, measured: Measured, n: int, rival: int, other: Phrase | str) -> Phrase:
    """What option `n` gives on the data. It is shown to people and never sent to a model."""
    evidence, table = measured.evidence, measured.table
    figure = evidence.figures[n] or Decimal(0)
    if kind == "measure":
        amount = figure.quantize(Decimal("0.01")) if figure != int(figure) else int(figure)
        if measured.additive:
            return phrase("Total in all the data: {amount}", amount=amount)
        return phrase("Average in all the data: {amount}", amount=amount)
    if kind == "table":
        return phrase("Rows: {count}", count=int(figure))
    if kind == "date" and measured.in_period:
        return phrase("Rows of {table} in the period: {count}", table=table, count=int(figure))
    if kind in ("status", "value"):
        return phrase("Rows of {table} in all the data: {count}", table=table, count=int(figure))
    return phrase(
        "Rows of {table} where it differs from “{other}”: {count} of {total}",
        table=table,
        other=other,
        count=evidence.differences[min(n, rival), max(n, rival)],
        total=evidence.rows,
    )
