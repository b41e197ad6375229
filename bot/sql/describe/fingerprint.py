"""A hash of what a query calculates, which an approval of its explanation covers."""

import hashlib

from sqlglot import exp

from bot.sql.query import Query
from bot.sql.syntax.generate import write
from bot.sql.syntax.navigate import rewritten, source_of, sources


def fingerprint(query: Query) -> str:
    """It does not depend on any wording, nor on the query's layout or its tables' aliases."""
    selects = query.resolved.find_all(exp.Select, bfs=False)
    found = (source for select in selects for source in sources(select))
    aliases = {id(source): f"source_{number}" for number, source in enumerate(found)}

    def rename(original: exp.Expr, copied: exp.Expr) -> None:
        if isinstance(original, exp.Column) and (source := source_of(original)):
            copied.set("table", exp.to_identifier(aliases.get(id(source), original.table)))
        elif isinstance(original, exp.TableAlias) and id(original.parent) in aliases:
            copied.set("this", exp.to_identifier(aliases[id(original.parent)]))

    text = write(rewritten(query.resolved, rename), query.catalogue.dialect)
    return hashlib.sha256(text.encode()).hexdigest()
