"""From text to a syntax tree."""

import sqlglot
from sqlglot import exp

from bot.errors import SqlError
from bot.phrases import phrase


def parse(text: str, dialect: str) -> exp.Expr:
    """The one statement in `text`, unguarded."""
    try:
        return sqlglot.parse_one(text, dialect=dialect)
    except sqlglot.errors.SqlglotError as error:
        raise SqlError(phrase("The SQL cannot be read: {cause}", cause=str(error))) from None
