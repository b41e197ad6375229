"""The descriptions of a datamart's models and columns, worded as in the review."""

from sqlglot import exp

from bot.datamart.infer_tests import traced
from bot.datamart.spec import ModelColumn
from bot.datamart.split_models import ModelQuery
from bot.phrases import Language, phrase
from bot.sql.catalogue import Table
from bot.sql.describe.query import explain_steps, explain_value
from bot.sql.query import Query
from bot.sql.syntax.navigate import unbracketed
from bot.warehouse.failures import blanked


def step_description(step: str, query: Query, language: Language) -> str:
    told = explain_steps(query, language, numbered=False)[step]
    return "\n".join(f"- {line}" for line in told.sentences)


def fields(part: ModelQuery, query: Query, language: Language) -> tuple[ModelColumn, ...]:
    body = unbracketed(part.resolved)
    if not isinstance(body, exp.Select):
        return tuple(ModelColumn(name, "") for name in part.columns)
    found = []
    for name, output in zip(part.columns, body.selects, strict=False):
        value = traced(output.unalias(), query)
        if stored := query.stored_column(value):
            table, column = stored
            place = phrase(
                "From {column} of {table}.", column=column.name, table=query.catalogue.label(table)
            )
            text = f"{unless_revealing(column.description, table)} {language.say(place)}".strip()
        else:
            text = explain_value(query, value, language)
        found.append(ModelColumn(name, text))
    return tuple(found)


def unless_revealing(description: str, table: Table) -> str:
    """A description from the catalogue, unless it gives away one of the table's hidden columns."""
    return description if blanked(description, table.hidden_columns) == description else ""
