"""Lists the mismatches between a query and its question's words."""

from collections.abc import Iterator

from sqlglot import exp

from bot.small_model.comparison import Comparison, Mismatch, not_asked, not_followed
from bot.small_model.mismatch import aggregates, filters
from bot.small_model.mismatch.columns import missing_outputs, unasked_outputs
from bot.small_model.question import as_text
from bot.sql.dialects.quoting import table_name
from bot.sql.join_graph import neighbours

KIND = "question_mismatch"


def find_mismatches(case: Comparison) -> tuple[Mismatch, ...]:
    rules = (*IN_ANY_LANGUAGE, *(IN_ENGLISH if case.is_english else ()))
    return tuple({str(m.message): m for rule in rules for m in rule(case)}.values())


def _names(case: Comparison) -> Iterator[Mismatch]:
    """Finds a word that names a column or a table that the query does not read."""
    for term in case.unused_terms:
        if table := next((t for t, _ in case.columns if case.names_table(t, term)), None):
            yield not_followed(term.text, f"Use {table_name(table, case.snapshot.catalogue)}.")
        elif place := next((p for p in case.columns if case.names_column(p, term)), None):
            yield not_followed(term.text, f"Use {case.sql(place)}.")


def _joins(case: Comparison) -> Iterator[Mismatch]:
    """Finds a table that nobody named, and whose join only repeats rows."""
    for _, table in () if case.has(exp.Distinct, exp.Group) else case.unused_tables:
        if any(
            h.to_one and h.right in case.tables for h in neighbours(case.query.catalogue, table)
        ):
            yield not_asked(table.name, f"Do not join {table.name}.")


def _outputs(case: Comparison) -> Iterator[Mismatch]:
    missing = list(missing_outputs(case))
    for item, places in missing:
        yield not_followed(as_text(item), f"Select {case.sql(places[0])}.")
    if not missing and len(case.outputs) < len(longest := max(case.lists, key=len, default=[])):
        words = ", ".join(item[-1].text for item in longest)
        yield not_followed(words, f"Select all of: {words}.")
    for position in unasked_outputs(case):
        name = case.written(case.outputs[position])
        yield not_asked(name, f"Do not select {name}.")


IN_ANY_LANGUAGE = (*filters.IN_ANY_LANGUAGE, *aggregates.IN_ANY_LANGUAGE)
IN_ENGLISH = (_names, _joins, _outputs, *filters.IN_ENGLISH, *aggregates.IN_ENGLISH)
