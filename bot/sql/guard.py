"""The parser barrier: only one statement that does nothing but read gets past it."""

from collections.abc import Iterable

from sqlglot import exp

from bot.errors import SqlError
from bot.phrases import phrase
from bot.sql.parsing import parse


def guard(text: str, dialect: str, functions: Iterable[str] = ()) -> exp.Query:
    tree = parse(text, dialect)
    if not isinstance(tree, exp.Query) or tree.find(exp.DML, exp.Into, exp.Lock, exp.Command):
        raise SqlError(phrase("Only a query that reads data can run. Write one SELECT."))
    return tree
