"""Finds comparisons with NULL, which never hold."""

from collections.abc import Iterator

from sqlglot import exp

from bot.phrases import phrase
from bot.sql.checks.analysis.expressions import COMPARISONS, is_null, negated
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding
from bot.sql.checks.fixes import NoFix, fix, is_missing, is_present
from bot.sql.checks.format import name_of, plain_sql
from bot.sql.checks.probes import Inquiry, without_probes


def null_comparison(block: Block) -> Iterator[Inquiry]:
    for node in block.find(*COMPARISONS, exp.In, exp.Case):
        if isinstance(node, exp.Case):
            values = [branch.this for branch in node.args["ifs"]] if node.this else []
        elif isinstance(node, exp.In):
            values = [] if negated(node) else node.expressions
        else:
            values = [node.this, node.expression]
        if any(map(is_null, values)):
            yield without_probes(_compared_with_null(block, node))


def _compared_with_null(block: Block, node: exp.Expr) -> Finding:
    side = "expression" if is_null(node.this) and node.expression else "this"

    def tested(written: exp.Expr) -> exp.Expr:
        value = written.args[side]
        if isinstance(written, exp.EQ | exp.NEQ):
            return is_missing(value) if isinstance(written, exp.EQ) else is_present(value)
        if not isinstance(written, exp.In):
            raise NoFix
        written.set("expressions", [item for item in written.expressions if not is_null(item)])
        missing = is_missing(value)
        return exp.Or(this=written, expression=missing) if written.expressions else missing

    message = phrase(
        "{name} is compared with a missing value as if that were a value. Such a comparison "
        "never holds, not even where {name} is missing.",
        name=name_of(block, node.args[side]),
    )
    offered = fix(
        block, phrase("Test for a missing value"), lambda editable: editable.swap(node, tested)
    )
    hint = f"{plain_sql(block, node)} compares with NULL, which is never true. Use IS [NOT] NULL."
    return Finding("null_comparison", "warning", message, block.step, offered, hint)
