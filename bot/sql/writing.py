"""From a syntax tree back to text, without changing what the statement computes."""

from sqlglot import exp


def write(node: exp.Expr, dialect: str, *, pretty: bool = False) -> str:
    """The SQL of any node. Use this, never `node.sql()`, for text that will run."""
    return node.sql(dialect=dialect, pretty=pretty, comments=False)
