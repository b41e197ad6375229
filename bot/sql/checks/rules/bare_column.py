"""Finds columns that are neither grouped nor aggregated, where the engine picks any value."""

from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.dependencies import Grain
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding
from bot.sql.checks.format import label_of, name_of
from bot.sql.checks.probes import Inquiry, ask, probe_copy, whole_number
from bot.sql.syntax.aggregates import is_aggregate


def bare_column(block: Block) -> Iterator[Inquiry]:
    if not block.dialect.bare_columns or not block.aggregated:
        return
    order = block.node.args.get("order")
    used = [*([] if block.under_exists else block.outputs), *block.clause("having")]
    ungrouped = [c for node in [*used, *filter(None, [order])] for c in _ungrouped(block, node)]
    if not ungrouped:
        return
    grain = Grain(block)
    known = grain.closure([grain.fact(group) for group in block.groups])
    if columns := [c for c in dict.fromkeys(ungrouped) if not known.holds(grain.fact(c))]:
        yield _varying(block, columns)


def _ungrouped(block: Block, root: exp.Expr) -> Iterator[exp.Column]:
    def is_grouped(node: exp.Expr) -> bool:
        is_filter = isinstance(node, exp.Filter) and is_aggregate(node.this)
        return (
            is_aggregate(node) or is_filter or node in block.groups or isinstance(node, exp.Query)
        )

    for node in root.dfs(prune=is_grouped):
        if isinstance(node, exp.Column) and node.table in block.sources and not is_grouped(node):
            yield node


def _varying(block: Block, columns: list[exp.Column]) -> Inquiry:
    counts = [exp.Count(this=exp.Distinct(expressions=[column.copy()])) for column in columns]
    select = probe_copy(block, *counts)
    select.set("distinct", None)
    deciding = any(block.clause_of(column) != "expressions" for column in columns) or any(
        _is_ungrouped_key(block, key.this, columns) for key in block.find(exp.Ordered)
    )
    # Groups that the query goes on to discard do not matter, unless the column decides which.
    if deciding or not block.limit:
        for key in ("order", "limit", "offset", *(["having"] if deciding else [])):
            select.set(key, None)
    for number, output in enumerate(select.expressions[: -len(columns)]):
        if block.names.count(output.alias) > 1:
            output.set("alias", exp.to_identifier(f"_same_{number}"))
    most = ", ".join(f"MAX(_probe_{number})" for number in range(len(columns)))
    answer = yield from ask(block, f"SELECT {most} FROM ({block.sql(select)}) AS grouped")
    sizes = dict(zip(columns, map(whole_number, answer[0]), strict=True))
    varying = [column for column in columns if sizes[column] > 1]
    if not varying:
        return None
    return _finding(block, varying, max(sizes.values()))


def _finding(block: Block, columns: list[exp.Column], number: int) -> Finding:
    names, labels = ([name(block, c) for c in columns] for name in (name_of, label_of))
    extremes = list({node for node in block.aggregates if isinstance(node, exp.Min | exp.Max)})
    hint = (
        f"{', '.join(map(str, labels))}: neither in GROUP BY nor aggregated, and not constant "
        "within a group. Group by it, aggregate it or leave it out."
    )
    if block.dialect.bare_columns_follow_extreme and len(extremes) == 1:
        message = phrase(
            "The rows that are combined into one have up to {number} different values of {names}. "
            "The one shown is from the row with the {extreme} {name}.",
            number=number,
            names=names,
            extreme=phrase("highest") if isinstance(extremes[0], exp.Max) else phrase("lowest"),
            name=name_of(block, extremes[0].this),
        )
        return Finding("bare_column", "note", message, block.step, hint=hint)
    message = phrase(
        "The rows that are combined into one have up to {number} different values of {names}, and "
        "the database picks any one of them.",
        number=number,
        names=names,
    )
    return Finding("bare_column", "warning", message, block.step, hint=hint)


def _is_ungrouped_key(block: Block, key: exp.Expr, columns: list[exp.Column]) -> bool:
    return any(column in columns for column in _ungrouped(block, block.output_named(key)))
