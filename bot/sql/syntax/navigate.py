"""Finds the clauses, sources and conditions of a resolved tree, and what its columns stand for."""

from collections.abc import Callable, Iterator

from sqlglot import exp

from bot.sql.syntax.ctes import cte_of


def clause(select: exp.Expr, name: str) -> exp.Expr | None:
    found = select.args.get(name)
    return found if isinstance(found, exp.Expr) else None


def sources(select: exp.Expr) -> list[exp.Expr]:
    """The items of a FROM clause in order, looking through brackets around joins."""
    return [source for source, _ in joined_sources(select)]


def joined_sources(select: exp.Expr) -> list[tuple[exp.Expr, exp.Join | None]]:
    """Each source with the join that brings it in; the first has none."""
    from_ = clause(select, "from_")
    return [*_flatten(from_.this, None), *_joins(select)] if from_ else []


def in_join(node: exp.Expr) -> bool:
    """Whether `node` is part of one of its own SELECT's joins."""
    return isinstance(node.find_ancestor(exp.Join, exp.Select), exp.Join)


def source_of(column: exp.Column) -> exp.Expr | None:
    select = column.parent_select
    while select:
        for source in sources(select):
            if source.alias == column.table:
                return source
        select = select.parent_select
    return None


def body_of(source: exp.Expr, dialect: str) -> exp.Query | None:
    """The query behind a source that is a step or a subquery."""
    if isinstance(source, exp.Table):
        cte = cte_of(source, dialect)
        return unbracketed(cte.this) if cte and isinstance(cte.this, exp.Query) else None
    inner = source.this if isinstance(source, exp.Subquery | exp.Lateral) else None
    return unbracketed(inner) if isinstance(inner, exp.Query) else None


def unbracketed(query: exp.Query) -> exp.Query:
    """`query` without brackets that add nothing."""
    while isinstance(query, exp.Subquery) and isinstance(query.this, exp.Query):
        if any(query.args.get(name) for name in ("order", "limit", "offset")):
            break
        query = query.this
    return query


def branches(operation: exp.SetOperation) -> list[exp.Expr]:
    """The queries of a chain of UNION, INTERSECT or EXCEPT, from the first to the last."""
    found, node = [operation.expression], operation.this
    while isinstance(node, exp.SetOperation) and not node.ctes:
        found.append(node.expression)
        node = node.this
    return [node, *reversed(found)]


def output_names(source: exp.Expr, dialect: str) -> list[str]:
    """The column names of a step or a subquery, after any list that renames them."""
    body = body_of(source, dialect)
    names = [output.alias_or_name for output in body.selects] if body else []
    cte = cte_of(source, dialect) if isinstance(source, exp.Table) else None
    for given in (cte.alias_column_names if cte else [], source.alias_column_names):
        names[: len(given)] = given
    return names


def definition(column: exp.Column, dialect: str) -> exp.Expr | None:
    """The expression behind a column of a step or a subquery, if there is just one."""
    source = source_of(column)
    body = body_of(source, dialect) if source else None
    if not source or not isinstance(body, exp.Select) or body.is_star:
        return None
    outputs = zip(output_names(source, dialect), body.selects, strict=False)
    return next((output.unalias() for name, output in outputs if name == column.name), None)


def definitions(column: exp.Column, dialect: str) -> list[exp.Expr]:
    """Like `definition`, with one expression for each branch of a UNION or row of VALUES."""
    source = source_of(column)
    if not source or column.name not in (names := output_names(source, dialect)):
        return []
    return outputs_at(body_of(source, dialect) or source, names.index(column.name))


def outputs_at(query: exp.Expr, position: int) -> list[exp.Expr]:
    """What each branch of a query, or each row of VALUES, has at one position."""
    found, stack = [], [query]
    while stack:
        node = stack.pop()
        if isinstance(node, exp.SetOperation | exp.Subquery):
            stack += filter(None, [node.expression, node.this])
        elif isinstance(node, exp.Values):
            stack += node.expressions
        elif isinstance(node, exp.Select | exp.Tuple) and not node.is_star:
            found += [value.unalias() for value in node.expressions[position : position + 1]]
        elif len(node.expressions) == 1:  # sqlglot reads a bare VALUES as SELECT * FROM VALUES
            stack += [source for source in sources(node)[:1] if isinstance(source, exp.Values)]
    return found


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    """The parts that must all hold, of a condition or of the clause around it."""
    found, stack = [], [condition] if condition else []
    while stack:
        node = stack.pop()
        if isinstance(node, exp.And):
            stack += [node.right, node.left]
        elif isinstance(node, exp.Paren | exp.Where | exp.Having | exp.Qualify):
            stack.append(node.this)
        else:
            found.append(node)
    return found


def group_keys(select: exp.Expr | None) -> list[exp.Expr]:
    """The values in GROUP BY. For ROLLUP, CUBE and GROUPING SETS, those of the finest level."""
    group = clause(select, "group") if select else None
    sets = (exp.Group, exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)
    nodes = group.dfs(prune=lambda node: not isinstance(node, sets)) if group else ()
    return list(dict.fromkeys(node for node in nodes if not isinstance(node, sets)))


def alternatives(node: exp.Expr) -> list[exp.Expr]:
    """The values between which a CASE, an IF or a COALESCE chooses."""
    if isinstance(node, exp.Case):
        values = [*(branch.args["true"] for branch in node.args["ifs"]), node.args.get("default")]
    elif isinstance(node, exp.If):
        values = [node.args["true"], node.args.get("false")]
    else:
        values = [node.this, *node.expressions] if isinstance(node, exp.Coalesce) else []
    return [value for value in values if value is not None]


def equated(condition: exp.Expr) -> tuple[exp.Column, exp.Column] | None:
    """The two sides of an equality between columns of different sources."""
    if isinstance(condition, exp.EQ):
        a, b = condition.left.unnest(), condition.right.unnest()
        if isinstance(a, exp.Column) and isinstance(b, exp.Column) and a.table != b.table:
            return a, b
    return None


def rewritten(node: exp.Expr, change: Callable[[exp.Expr, exp.Expr], None]) -> exp.Expr:
    """A changed copy of `node`. `change` gets each original, with its parents, and its copy."""
    holder = exp.Paren(this=node.copy())
    for original, copied in reversed(list(zip(node.walk(), holder.this.walk(), strict=True))):
        change(original, copied)
    return holder.args["this"]  # type: ignore[no-any-return]


def _flatten(node: exp.Expr, join: exp.Join | None) -> Iterator[tuple[exp.Expr, exp.Join | None]]:
    if isinstance(node, exp.Subquery) and not node.alias:
        yield from _flatten(node.this, join)
    else:
        yield node, join
    yield from _joins(node)


def _joins(owner: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Join | None]]:
    for join in owner.args.get("joins") or []:
        yield from _flatten(join.this, join)
