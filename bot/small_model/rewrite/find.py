"""Lists the rewrites that a question's words clearly call for."""

from collections.abc import Iterator, Sequence
from functools import partial

from sqlglot import exp

from bot.catalogue.profiles import is_key
from bot.phrases import Phrase, phrase
from bot.small_model import cue_words
from bot.small_model.comparison import Comparison, Rewrite, following
from bot.small_model.mismatch.columns import LABELS, missing_outputs, unasked_outputs, words_in_name
from bot.small_model.question import as_text, key_stems, sole_key
from bot.small_model.rewrite import counts, filters
from bot.sql.join_graph import neighbours
from bot.sql.repair.aggregates import totals
from bot.sql.syntax.navigate import clause
from bot.text.tokens import Term


def find_rewrites(case: Comparison) -> Iterator[Rewrite]:
    """Yields rewrites of the query as it is now, so call it again after applying one."""
    for rule in (*IN_ANY_LANGUAGE, *(IN_ENGLISH if case.is_english else ())):
        yield from rule(case)


def _outputs(case: Comparison) -> Iterator[Rewrite]:
    """Adds an output column that the question lists, or drops one that it does not."""
    tree = case.query.tree
    if not case.top or tree.is_star or any(key.is_int for key in _keys(tree)):
        return
    grouped = clause(tree, "group") is not None
    missing, spare = list(missing_outputs(case)), list(unasked_outputs(case))
    for item, places in missing if grouped or not any(map(totals, case.outputs)) else ():
        is_figure = any(
            cue.search(as_text(item))
            for cue in (cue_words.EXTREME, cue_words.AVERAGE, cue_words.MAY_COUNT)
        )
        if len(places) > 1 or is_figure or (grouped and places[0][0] not in case.tables):
            continue
        column = case.node(places[0], tree)
        if len(case.outputs) < len(case.wanted):
            yield Rewrite(following(as_text(item)), partial(_show, column, None))
        elif (position := _shown_instead(case, item, spare)) is not None:
            yield Rewrite(following(as_text(item)), partial(_show, column, position))
    if spare and not missing and len(spare) < len(case.outputs):
        output = case.outputs[spare[-1]]
        if grouped or not totals(output):
            yield Rewrite(_left_out(case.written(output)), partial(_hide, spare[-1]))


def _shown_instead(case: Comparison, item: Sequence[Term], spare: Sequence[int]) -> int | None:
    """The position of the column that the query shows in the place of a listed one."""
    others = [other for other in case.wanted if other != item]
    for position, output in enumerate(case.outputs):
        place = next(case.read_in([output]), None) if isinstance(output, exp.Column) else None
        if not place or any(case.named(place, other) for other in others):
            continue
        if position in spare or words_in_name(place, item) or len(case.outputs) == 1:
            return position
    return None


def _keys(tree: exp.Query) -> list[exp.Expr]:
    group, order = clause(tree, "group"), clause(tree, "order")
    return [
        *(group.expressions if group else ()),
        *(k.this for k in (order.expressions if order else ())),
    ]


def _left_out(name: str) -> Phrase:
    return phrase("Left out {name}, which the question does not ask for.", name=name)


def _show(column: exp.Column, instead_of: int | None, tree: exp.Query) -> None:
    if instead_of is not None:
        _hide(instead_of, tree)
    outputs = list(tree.selects)
    outputs.insert(len(outputs) if instead_of is None else instead_of, column)
    tree.set("expressions", outputs)
    group = clause(tree, "group")
    if group and column not in group.expressions:
        group.append("expressions", column.copy())


def _hide(position: int, tree: exp.Query) -> None:
    output = tree.selects[position].pop()
    for column in list(tree.find_all(exp.Column)):
        if output.alias and not column.table and column.name.lower() == output.alias.lower():
            column.replace(output.this.copy())


def _groups(case: Comparison) -> Iterator[Rewrite]:
    top, words = case.top, case.cue(cue_words.EACH) or case.cue(cue_words.FOR_ALL_KINDS)
    if not top or not words or case.has(exp.CTE) or not any(map(totals, case.outputs)):
        return
    tree, group = case.query.tree, clause(case.query.tree, "group")
    plain_ones = [output.unalias() for output in tree.selects if not totals(output)]
    if not group and plain_ones and not tree.is_star:
        keys = [key.copy() for key in plain_ones]
        yield Rewrite(following(words), lambda copy: copy.set("group", exp.Group(expressions=keys)))
    elif group and not plain_ones:
        shown = [*(key.copy() for key in group.expressions), *(o.copy() for o in tree.selects)]
        yield Rewrite(following(words), lambda copy: copy.set("expressions", shown))


def _group_by_key(case: Comparison) -> Iterator[Rewrite]:
    """Also groups by the key where only a name is grouped by, since names may repeat."""
    group = clause(case.query.resolved, "group")
    keys = list(case.read_in(group.expressions)) if group else []
    if case.cue(cue_words.COMMON) or any(is_key(*place) for place in keys):
        return
    for table, column in keys:
        key = sole_key(table)
        hops = neighbours(case.query.catalogue, table)
        is_parent = any(not hop.to_one and hop.right in case.tables for hop in hops)
        may_repeat = key_stems(column.name) & LABELS and (column.name,) not in table.unique_keys
        if key and is_parent and may_repeat:
            note = phrase("Kept rows of {table} that share a name apart.", table=table.name)
            yield Rewrite(note, partial(_group_also_by, case.node((table, key), case.query.tree)))
            return


def _group_also_by(column: exp.Column, tree: exp.Query) -> None:
    tree.args["group"].append("expressions", column)


def _needless_tables(case: Comparison) -> Iterator[Rewrite]:
    """Drops an unused join, unless a word such as "paying" could stand for its filtering."""
    for position, table in case.unused_tables if not case.unused_terms else ():
        yield Rewrite(_left_out(table.name), partial(_unjoin, position))


def _unjoin(position: int, tree: exp.Query) -> None:
    join = tree.args["joins"][max(position - 1, 0)].pop()
    if position == 0:
        tree.args["from_"].set("this", join.this)


def _distinct(case: Comparison) -> Iterator[Rewrite]:
    top, words = case.top, case.cue(cue_words.DISTINCT)
    if not top or not words or case.has(exp.Distinct, exp.Group, exp.Limit):
        return
    calls = [call for output in case.outputs for call in totals(output)]
    if not calls:
        yield Rewrite(following(words), lambda tree: tree.set("distinct", exp.Distinct()))
    elif (
        len(calls) == 1
        and isinstance(calls[0], exp.Count)
        and isinstance(calls[0].this, exp.Column)
    ):
        yield Rewrite(following(words), _count_once)


def _count_once(tree: exp.Query) -> None:
    call = next(call for output in tree.selects for call in totals(output))
    call.set("this", exp.Distinct(expressions=[call.this]))


IN_ANY_LANGUAGE = (filters.stored_elsewhere,)
IN_ENGLISH = (
    *(filters.other_column, filters.ranked_by, filters.edges, filters.direction),
    *(_outputs, _groups, counts.meant_rows),
    *(_group_by_key, _needless_tables, _distinct),
)
