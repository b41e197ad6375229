"""A doubt as a question for a person, and each of its options as an instruction for the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from bot.catalogue.ddl import short
from bot.catalogue.snapshot import CatalogueSnapshot
from bot.clarify import status_columns
from bot.clarify.candidates import AmbiguityCandidate, ReadingCandidate
from bot.clarify.probes import Evidence, kept_rows
from bot.clarify.types import DetectedAmbiguity, DetectedReading
from bot.phrases import Phrase, phrase
from bot.sql.dialects.quoting import column_name, literal, table_name
from bot.text.tokens import name_words
from bot.workflow import assumptions

LONGEST_LABEL = 70


@dataclass(frozen=True)
class Measured:
    evidence: Evidence
    table: str
    """Whose rows were counted."""
    additive: bool
    in_period: bool


def word(
    snapshot: CatalogueSnapshot,
    doubt: AmbiguityCandidate,
    kept: Sequence[int],
    measured: Measured | None,
) -> DetectedAmbiguity:
    """`kept` are the positions of the options that differ from each other."""
    options = [doubt.options[n] for n in kept]
    readings = [_reading(snapshot, doubt, option, options) for option in options]
    if measured:
        for place, n in enumerate(kept):
            option = options[place]
            if doubt.kind == "measure" and snapshot.gateway.is_personal(
                option.table, option.column
            ):
                continue
            rival = int(place == 0)
            figure = _figure(doubt, measured, n, kept[rival], readings[rival].label)
            readings[place] = replace(readings[place], figure=figure)
    readings[0] = replace(readings[0], recommended=True)
    question = _question(snapshot, doubt)
    return DetectedAmbiguity(
        doubt.term, doubt.kind, question, tuple(readings), doubt.kind == "table"
    )


def which_meaning(term: str) -> Phrase:
    return phrase("What do you mean by “{term}”?", term=term)


def _question(snapshot: CatalogueSnapshot, doubt: AmbiguityCandidate) -> Phrase:
    table = snapshot.catalogue.label(doubt.options[0].table)
    match doubt.kind:
        case "status":
            return phrase("Some rows of {table} were called off. Should they count?", table=table)
        case "date":
            return phrase("Which date should “{term}” go by?", term=doubt.term)
        case "value":
            return phrase("“{term}” appears in several places. Which do you mean?", term=doubt.term)
        case "table":
            return phrase("Several tables fit “{term}”. Which should count?", term=doubt.term)
        case _:
            return which_meaning(doubt.term)


def _reading(
    snapshot: CatalogueSnapshot,
    doubt: AmbiguityCandidate,
    option: ReadingCandidate,
    rivals: Sequence[ReadingCandidate],
) -> DetectedReading:
    catalogue, table = snapshot.catalogue, option.table
    label = catalogue.label(table)
    if doubt.kind == "table":
        instruction = f'"{doubt.term}" includes the rows of {table_name(table, catalogue)}.'
        return DetectedReading(
            short(label, LONGEST_LABEL), short(table.description) or label, instruction
        )
    place = f"{label}.{option.column.name}"
    name = column_name(table, option.column.name, catalogue)
    if doubt.kind == "status":
        return _status(snapshot, option, place, name)
    stored = (table.schema, table.name, option.column.name)
    twins = [rival for rival in rivals if rival.table is table and rival.route is not option.route]
    joins = _joins(snapshot, option) if twins else ""
    if doubt.kind == "date":
        instruction = f"Use {name} for dates and periods."
    elif doubt.kind == "join":
        instruction = f'"{doubt.term}" means {table_name(table, catalogue)}.'
    elif option.value is None or not snapshot.gateway.may_send(stored, option.value, doubt.term):
        instruction = f'"{doubt.term}" refers to {name}.'
    else:
        joins = " AND ".join(
            filter(None, [joins, f"{name} = {literal(option.value, catalogue.dialect)}"])
        )
        instruction = f'"{doubt.term}" means {joins}.'
    if twins and joins not in instruction:
        instruction = assumptions.with_join(instruction, joins)
    title = _title(doubt, option, twins, len({id(rival.table) for rival in rivals}) > 1)
    return DetectedReading(
        title, short(option.column.description) or place, instruction, (place,), joins
    )


def _title(
    doubt: AmbiguityCandidate,
    option: ReadingCandidate,
    twins: Sequence[ReadingCandidate],
    several_tables: bool,
) -> str:
    words = " ".join(name_words(option.column.name))
    if twins:
        hop = next(h for h in option.route.path if all(h is not t for t in twins[0].route.path))
        key = " ".join(w for w in name_words(hop.pairs[0][0]) if w not in ("id", "key"))
        words = key if doubt.kind == "join" else f"{key}: {words}"
    elif several_tables:
        words = f"{words} ({' '.join(name_words(option.table.name))})"
    return short(words.capitalize() or option.column.name, LONGEST_LABEL)


def _joins(snapshot: CatalogueSnapshot, option: ReadingCandidate) -> str:
    catalogue = snapshot.catalogue
    return " AND ".join(
        f"{column_name(hop.left, own, catalogue)} = {column_name(hop.right, other, catalogue)}"
        for hop in option.route.path
        for own, other in hop.pairs
    )


def _status(
    snapshot: CatalogueSnapshot, option: ReadingCandidate, place: str, name: str
) -> DetectedReading:
    if option.excluded is None:
        detail = phrase("Every row counts, whatever {column} says.", column=place)
        return DetectedReading(
            phrase("Count them all"), detail, assumptions.no_filter(name), (place,)
        )
    condition = kept_rows(snapshot, option, name)
    label = phrase("Leave them out")
    if option.excluded and snapshot.gateway.may_list(option.table, option.column, option.excluded):
        label = phrase("Leave out {values}", values=[f"“{short(v, 20)}”" for v in option.excluded])
    elif option.excluded:
        # Labels reach later prompts too, so all of it is in our words and none in the data's.
        markers = dict.fromkeys(map(status_columns.marker, option.excluded))
        condition = " AND ".join(f"LOWER({name}) NOT LIKE '%{marker}%'" for marker in markers)
        if snapshot.profile(option.table, option.column).has_nulls:
            condition = f"({condition} OR {name} IS NULL)"
        if any(marker in status_columns.UNDONE for marker in markers):
            label = phrase("Leave them out, and those that were given back")
    detail = phrase("Rows that {column} marks this way do not count.", column=place)
    return DetectedReading(label, detail, assumptions.keep_rows(condition), (place,), condition)


def _figure(
    doubt: AmbiguityCandidate, measured: Measured, n: int, rival: int, other: Phrase | str
) -> Phrase:
    evidence = measured.evidence
    figure = evidence.figures[n] or Decimal(0)
    if doubt.kind == "measure":
        amount = figure.quantize(Decimal("0.01")) if figure != int(figure) else int(figure)
        if measured.additive:
            return phrase("Total in all the data: {amount}", amount=amount)
        return phrase("Average in all the data: {amount}", amount=amount)
    if doubt.kind == "table":
        return phrase("Rows: {count}", count=int(figure))
    table = measured.table
    if doubt.kind == "date" and measured.in_period:
        return phrase("Rows of {table} in the period: {count}", table=table, count=int(figure))
    if doubt.kind in ("status", "value"):
        return phrase("Rows of {table} in all the data: {count}", table=table, count=int(figure))
    return phrase(
        "Rows of {table} where it differs from “{other}”: {count} of {total}",
        table=table,
        other=other,
        count=evidence.differences[min(n, rival), max(n, rival)],
        total=evidence.rows,
    )
