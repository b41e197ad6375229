"""Escapes text for dbt, which runs Jinja even in SQL literals and YAML values."""

import re

from bot.sql.dialects import dialect_of

# Jinja also turns a carriage return into a line feed, which would change a literal.
_ACTIVE = re.compile(r"\{(?=[{%#\r])|\r")


def escape_jinja(text: str) -> str:
    """A template that renders as `text`. A `raw` block would not do: the text could close it."""
    return _ACTIVE.sub(lambda found: "{{ " + repr(found[0]) + " }}", text)


def variable(name: str, default: str, *, is_text: bool) -> str:
    """A template for a SQL literal that the dbt variable `name` can replace."""
    if not is_text:
        return f"{{{{ var({name!r}, {int(default)}) | int }}}}"
    return f"""'{{{{ var({name!r}, {default!r}) | replace("'", "''") }}}}'"""


def relation(schema: str, name: str, dialect: str) -> str:
    return ".".join(dialect_of(dialect).quoted(part) for part in (schema, name) if part)
