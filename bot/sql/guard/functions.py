"""The functions that a query may call."""

from bot.sql.dialects import dialect_of


def allowed_functions(dialect: str) -> frozenset[str]:
    return dialect_of(dialect).functions
