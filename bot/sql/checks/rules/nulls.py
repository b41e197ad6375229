"""Three ways in which a missing value silently decides a filter."""

from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.expressions import (
    COMPARISONS,
    bare,
    holder,
    negated,
    unwrapped,
    whole,
    within,
)
from bot.sql.checks.analysis.lineage import may_be_missing
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding, Fix
from bot.sql.checks.fixes import EditableQuery, NoFix, fix, is_missing, is_present
from bot.sql.checks.format import amount, named, spelled
from bot.sql.checks.probes import Asking, Inquiry, count, rows, settled, variant


def null_comparison(block: Block) -> Iterator[Inquiry]:
    for node in block.find(*COMPARISONS, exp.In, exp.Case):
        if isinstance(node, exp.Case):
            values = [branch.this for branch in node.args["ifs"]] if node.this else []
        elif isinstance(node, exp.In):
            values = [] if negated(node) else node.expressions
        else:
            values = [node.this, node.expression]
        if any(map(_is_null, values)):
            yield settled(_compared_with_null(block, node))


def _is_null(node: exp.Expr) -> bool:
    return isinstance(bare(node), exp.Null)


def _compared_with_null(block: Block, node: exp.Expr) -> Finding:
    side = "expression" if _is_null(node.this) and node.expression else "this"

    def tested(written: exp.Expr) -> exp.Expr:
        value = written.args[side]
        if isinstance(written, exp.EQ | exp.NEQ):
            return is_missing(value) if isinstance(written, exp.EQ) else is_present(value)
        if not isinstance(written, exp.In):
            raise NoFix
        written.set("expressions", [item for item in written.expressions if not _is_null(item)])
        missing = is_missing(value)
        return exp.Or(this=written, expression=missing) if written.expressions else missing

    message = phrase(
        "{name} is compared with a missing value as if that were a value. Such a comparison "
        "never holds, not even where {name} is missing.",
        name=named(block, node.args[side]),
    )
    repair = fix(block, phrase("Test for a missing value"), lambda draft: draft.swap(node, tested))
    hint = f"{spelled(block, node)} compares with NULL, which is never true. Use IS [NOT] NULL."
    return Finding("null_comparison", "warning", message, block.step, repair, hint)


def not_in_null(block: Block) -> Iterator[Inquiry]:
    for node in block.find(exp.In, exp.NEQ):
        is_all = isinstance(node.expression, exp.All)
        listing = node.expression.this if is_all else node.args.get("query")
        inner = block.outline.block(listing) if listing else None
        if not negated(node):
            continue
        if any(map(_is_null, node.expressions)):
            yield settled(_excludes_all(block, node, _without_listed_null(block, node)))
        elif inner and len(inner.names) == 1:
            yield _listed_null(block, node, inner)


def _listed_null(block: Block, node: exp.Expr, inner: Block) -> Inquiry:
    if inner.outputs and not may_be_missing(inner, inner.outputs[0]):
        return None
    if not (yield from _missing_values(inner)):
        return None

    def edit(draft: EditableQuery) -> None:
        written = draft[inner.node]
        if inner.aggregates or inner.limit or not inner.outputs or written.is_star:
            raise NoFix
        draft.require(inner, is_present(written.expressions[0].unalias()))

    return _excludes_all(block, node, fix(block, phrase("Ignore the missing values"), edit))


def _missing_values(inner: Block) -> Asking[int]:
    if inner.outputs and not (inner.aggregated or inner.limit or inner.find(exp.Window)):
        return (
            yield from count(inner, rows(inner, also=[inner.sql(is_missing(inner.outputs[0]))]))
        )
    name = inner.sql(inner.dialect.identifier(inner.names[0]))
    listed = inner.sql(unwrapped(variant(inner)))
    return (yield from count(inner, f"SELECT 1 FROM ({listed}) AS listed WHERE {name} IS NULL"))


def _without_listed_null(block: Block, node: exp.Expr) -> Fix | None:
    def edit(draft: EditableQuery) -> None:
        written = draft[node]
        written.set("expressions", [item for item in written.expressions if not _is_null(item)])
        if not written.expressions:
            raise NoFix

    return fix(block, phrase("Ignore the missing values"), edit)


def _excludes_all(block: Block, node: exp.Expr, repair: Fix | None) -> Finding:
    message = phrase(
        "The list that {name} must not be in holds a missing value. That makes the test fail for "
        "every row, also for those that are not in the list.",
        name=named(block, node.this),
    )
    hint = (
        f"The list in {spelled(block, whole(node))} holds a NULL, so it is never true. Use NOT "
        "EXISTS, or keep NULL out of the list with IS NOT NULL."
    )
    return Finding("not_in_null", "warning", message, block.step, repair, hint)


def null_excluded(block: Block) -> Iterator[Inquiry]:
    for node in block.find(exp.EQ, exp.NEQ, exp.In, exp.Like, exp.ILike):
        if block.clause_of(node) != "where" or not negated(node) or not _is_filter(whole(node)):
            continue
        sides = [node.this, *filter(None, [node.expression])]
        values = [*node.expressions, *(side for side in sides if not block.columns(side))]
        # Whoever excludes "" or 0 wants the rows that have a value.
        if any(_is_null(v) or (isinstance(v, exp.Literal) and not v.name.strip()) for v in values):
            continue
        if any(value.is_int and value.name == "0" for value in values):
            continue
        columns = [c for side in sides if not side.find(exp.Query) for c in block.columns(side)]
        if len({column.table for column in columns}) == 1 and not block.correlated(node):
            for side in sides:
                if block.columns(side) and not side.find(exp.Query):
                    yield _left_out(block, node, side)


def _is_filter(node: exp.Expr) -> bool:
    parent = holder(node)
    while isinstance(parent, exp.And | exp.Or):
        parent = holder(parent)
    return isinstance(parent, exp.Where)


def _left_out(block: Block, node: exp.Expr, value: exp.Expr) -> Inquiry:
    if not may_be_missing(block, value) or isinstance(bare(value), exp.Tuple):
        return None
    test = whole(node)
    part = next(part for part in block.filters if within(test, part))
    rest = [other for other in block.filters if other is not part]
    lenient = part.transform(lambda n: exp.true() if n == test else n)
    conditions = [block.sql(is_missing(value))]
    if part is not test:
        conditions += [block.sql(lenient), f"CASE WHEN {block.sql(part)} THEN 1 ELSE 0 END = 0"]
    lost = yield from count(block, rows(block, where=rest, also=conditions))
    if not lost:
        return None
    message = phrase(
        "The filter “{filter}” also leaves out {rows} where {name} is missing.",
        filter=spelled(block, test),
        rows=amount(lost),
        name=named(block, value),
    )

    def edit(draft: EditableQuery) -> None:
        missing = is_missing(draft[value])
        draft.swap(test, lambda written: exp.Or(this=written, expression=missing))

    hint = (
        f"{spelled(block, test)} also drops rows where {spelled(block, value)} is NULL. If they "
        f"belong in the answer, add OR {spelled(block, value)} IS NULL."
    )
    repair = fix(block, phrase("Keep the rows with no value"), edit)
    return Finding("null_excluded", "warning", message, block.step, repair, hint)
