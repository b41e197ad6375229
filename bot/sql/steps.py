"""A query as named steps: its top-level CTEs, each of which can run with those that it reads."""

import hashlib
from dataclasses import dataclass

from sqlglot import exp

from bot.sql.parsing import parse
from bot.sql.query import Query
from bot.sql.writing import write


@dataclass(frozen=True)
class Step:
    name: str
    sql: str
    runnable: str
    reads: tuple[str, ...]
    recursive: bool
    used: bool
    digest: str


def steps(query: Query) -> tuple[Step, ...]:
    dialect, found = query.catalogue.dialect, []
    ctes = query.tree.ctes
    for i, cte in enumerate(ctes):
        names = {t.name.lower() for t in cte.this.find_all(exp.Table)}
        select = exp.select("*").from_(exp.Table(this=cte.args["alias"].this.copy()))
        recursive = cte.alias.lower() in names
        select.set(
            "with_", exp.With(expressions=[c.copy() for c in ctes[: i + 1]], recursive=recursive)
        )
        runnable = write(select, dialect)
        reads = tuple(c.alias for c in ctes[:i] if c.alias.lower() in names)
        used = any(t.name.lower() == cte.alias.lower() for t in query.tree.find_all(exp.Table))
        digest = hashlib.sha256(runnable.encode()).hexdigest()
        sql = write(cte.this, dialect, pretty=True)
        found.append(Step(cte.alias, sql, runnable, reads, recursive, used, digest))
    return tuple(found)


def final_select(query: Query) -> str:
    tree = query.tree.copy()
    tree.set("with_", None)
    return write(tree, query.catalogue.dialect, pretty=True)


def counting(sql: str, dialect: str) -> str:
    return f"SELECT COUNT(*) FROM ({write(parse(sql, dialect), dialect)}) AS counted"
