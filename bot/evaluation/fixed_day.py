"""Makes a statement that reads the database's clock read a fixed moment instead."""

from datetime import datetime

from sqlglot.tokenizer_core import TokenType

from bot.sql.dialects import dialect_of
from bot.sql.syntax.parse import tokenise

_KEYWORDS = {
    "current_date": "DATE",
    "current_timestamp": "TIMESTAMP",
    "localtimestamp": "TIMESTAMP",
}
_CALLS = {**_KEYWORDS, "today": "DATE", "curdate": "DATE", "now": "TIMESTAMP"}


def at_moment(sql: str, dialect: str, now: datetime) -> str:
    """Replaces CURRENT_DATE, NOW(), SQLite's `'now'` and the like with literals."""
    as_text = dialect_of(dialect).dates_are_text
    values = {"DATE": f"'{now:%Y-%m-%d}'", "TIMESTAMP": f"'{now:%Y-%m-%d %H:%M:%S}'"}
    tokens = tokenise(sql, dialect)
    for place, token in reversed(list(enumerate(tokens))):
        written = sql[token.start : token.end + 1].lower()
        brackets = tokens[place + 1 : place + 3]
        is_call = [t.token_type for t in brackets] == [TokenType.L_PAREN, TokenType.R_PAREN]
        kind = (_CALLS if is_call else _KEYWORDS).get(written)
        if as_text and written == "'now'":
            kind = "TIMESTAMP"
        if kind:
            literal = values[kind] if as_text else f"({kind} {values[kind]})"
            sql = sql[: token.start] + literal + sql[(brackets[1] if is_call else token).end + 1 :]
    return sql
