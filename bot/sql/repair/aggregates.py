"""Moves totals and counts to where SQL allows them."""

from sqlglot import exp
from sqlglot.optimizer.scope import find_all_in_scope

from bot.phrases import Phrase, phrase
from bot.sql.syntax.aggregates import is_aggregate, with_options
from bot.sql.syntax.navigate import clause, conjuncts, sources


def repair_aggregates(tree: exp.Query) -> Phrase | None:
    """Moves one misplaced aggregate in `tree`, if no engine would run the query as it is."""
    for select in tree.find_all(exp.Select):
        if change := _filter_on_total(select) or _missing_groups(select):
            return change
    return None


def totals(node: exp.Expr | None) -> list[exp.Func]:
    """The calls under `node` that combine the rows of its own SELECT."""
    if node is None or isinstance(node, exp.Query):
        return []
    return [call for call in find_all_in_scope(node, exp.Func) if is_aggregate(call)]


def _filter_on_total(select: exp.Select) -> Phrase | None:
    conditions = conjuncts(clause(select, "where"))
    wrong = next((condition for condition in conditions if totals(condition)), None)
    if wrong is None or not (from_ := clause(select, "from_")):
        return None
    call = totals(wrong)[0]
    total = with_options(call)
    own = {source.alias_or_name.lower() for source in sources(select)}
    own |= set() if select.parent_select else {""}
    if any(column.table.lower() not in own for column in total.find_all(exp.Column)):
        return None  # it may be a total of the query around this one
    inside = {id(node) for other in totals(wrong) for node in with_options(other).walk()}
    beside = any(id(column) not in inside for column in find_all_in_scope(wrong, exp.Column))
    if beside and not isinstance(call, exp.Count) and not clause(select, "group"):
        joins = [join.copy() for join in select.args.get("joins") or []]
        total.replace(
            exp.Select(expressions=[total.copy()], from_=from_.copy(), joins=joins).subquery()
        )
        return phrase("Worked out {total} over all rows before filtering.", total=call.sql())
    rest = [condition for condition in conditions if condition is not wrong]
    select.set("where", exp.Where(this=exp.and_(*rest)) if rest else None)
    select.having(wrong, copy=False)
    return phrase("Applied the condition on {total} after grouping.", total=call.sql())


def _missing_groups(select: exp.Select) -> Phrase | None:
    outputs = select.selects
    later = totals(clause(select, "order")) or totals(clause(select, "having"))
    plain = all(type(output.unalias()) is exp.Column and not output.is_star for output in outputs)
    if clause(select, "group") or not later or not plain:
        return None
    columns = [output.unalias().copy() for output in outputs]
    select.group_by(*columns, copy=False)
    return phrase("Grouped the rows by {columns}.", columns=[column.name for column in columns])
