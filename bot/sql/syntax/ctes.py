"""Whether a name in FROM is a CTE or a table, decided as the engine decides it.

A table taken for a CTE would not be checked against the catalogue, so in doubt a name is a table.
"""

from graphlib import CycleError, TopologicalSorter

from sqlglot import exp

from bot.errors import SqlError
from bot.phrases import phrase
from bot.sql.dialects import Dialect, dialect_of


def cte_of(table: exp.Table, dialect: str) -> exp.CTE | None:
    if table.args.get("db") or not isinstance(table.this, exp.Identifier):
        return None
    rules = dialect_of(dialect)
    name = rules.key(table.this, table=True)
    path: list[exp.Expr] = [table]
    while parent := path[-1].parent:
        with_ = parent.args.get("with_")
        for cte in with_.expressions if isinstance(with_, exp.With) else ():
            if rules.key(cte.args["alias"].this, table=True) != name:
                continue
            if path[-1] is not with_ or _visible_within(cte, path, rules):
                return cte  # type: ignore[no-any-return]
        path.append(parent)
    return None


def read_by(node: exp.Expr, ctes: list[exp.CTE], dialect: str) -> list[int]:
    """The numbers of those `ctes` that `node` reads directly, leaving aside its own WITH's."""
    own = {id(cte) for cte in ctes}
    tables = (n for n in node.walk(prune=lambda n: n is not node and id(n) in own))
    found = {id(cte_of(table, dialect)) for table in tables if isinstance(table, exp.Table)}
    return [number for number, cte in enumerate(ctes) if id(cte) in found]


def reading_order(ctes: list[exp.CTE], dialect: str) -> dict[int, list[int]]:
    """What each CTE reads, itself included. In written order, unless one reads a later one."""
    reads = {number: read_by(cte, ctes, dialect) for number, cte in enumerate(ctes)}
    if all(other <= number for number in reads for other in reads[number]):
        return reads
    others = {number: [n for n in reads[number] if n != number] for number in reads}
    try:
        return {number: reads[number] for number in TopologicalSorter(others).static_order()}
    except CycleError as error:
        raise circular([ctes[number].alias for number in error.args[1][1:]]) from None


def circular(names: list[str]) -> SqlError:
    return SqlError(
        phrase(
            "A step cannot be built from its own result: {steps}. If it means a table of the same"
            " name, rename the step.",
            steps=names,
        )
    )


def _visible_within(cte: exp.CTE, path: list[exp.Expr], dialect: Dialect) -> bool:
    """Whether a table inside `cte`'s WITH can read it. `path` leads from the table to the WITH."""
    with_, reader = path[-1], path[-2]
    keyword = bool(with_.args.get("recursive"))
    if dialect.sees_later_steps(keyword):
        return True
    if reader is not cte:
        return (cte.index or 0) < (reader.index or 0)
    body = cte.this.unnest()
    if not isinstance(body, exp.Union) or body.args.get("by_name"):
        return False
    return (keyword or dialect.optional_recursive) and any(n is body.expression for n in path)
