"""Changes that bring a query into line with words of its question that leave no doubt."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from sqlglot import exp

from bot.knowledge.fit import cues
from bot.knowledge.fit.asked import Place, share_said, spoken, telling
from bot.knowledge.fit.case import Case, Mend
from bot.knowledge.fit.outputs import LABELS, held, missing_outputs, unasked_outputs
from bot.knowledge.profiles import is_key
from bot.knowledge.words import Term, plain, stems
from bot.phrases import Phrase, phrase
from bot.sql.dialects import identifier
from bot.sql.joins import neighbours
from bot.sql.origins import clause, sources
from bot.sql.regrouping import totals

_ORDERINGS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.EQ)
_BACKWARDS = stems("rank ranking position place finish birth")
"""Columns in which the highest, or the most of something, may be the smallest number."""


def mends(case: Case) -> Iterator[Mend]:
    """Each is for the query as it is, so look again after making one."""
    yield from _stored_elsewhere(case)
    if case.is_english:
        for rule in (
            _other_column,
            _ranked_by,
            _bounds,
            _direction,
            _shown,
            _groups,
            _namesakes,
            _needless_tables,
            _distinct,
        ):
            yield from rule(case)


def _following(words: str) -> Phrase:
    return phrase("Made the query follow “{words}” in the question.", words=words)


def _column(case: Case, place: Place, select: exp.Expr | None) -> exp.Column:
    """By the table's alias in `select`. Repair joins a table that is not there yet."""
    dialect = case.query.catalogue.dialect
    own = [s for s in sources(select) if s.name.lower() == place[0].name.lower()] if select else []
    table = identifier(own[0].alias if own and own[0].alias else place[0].name, dialect)
    return exp.Column(this=identifier(place[1].name, dialect), table=table)


def _stored_elsewhere(case: Case) -> Iterator[Mend]:
    """The question's value is looked for in one column, and is stored only in another."""
    for test in (node for node in case.nodes if isinstance(node, exp.EQ | exp.NEQ)):
        if not (isinstance(test.left, exp.Column) and test.right.is_string):
            continue
        text, used = test.right.name, next(case.read_in([test.left]), None)
        matches = [m for m in case.values if plain(text) in (plain(m.text), plain(m.value))]
        if not used or any(
            m.place == (used[0].schema, used[0].name, used[1].name) for m in matches
        ):
            continue
        found = [
            ((table, column), match)
            for match in matches
            for table, column in case.columns
            if match.place == (table.schema, table.name, column.name)
        ]
        found = [pair for pair in found if pair[0][0] is used[0]] or found
        if len(found) == 1 and (case.knowledge.send_values or found[0][1].value == text):
            place, match = found[0]
            note = phrase(
                "Looked for {value} in {column}, where it is stored.",
                value=match.value,
                column=case.sql(place),
            )
            yield Mend(note, partial(_look_in, case, test.left.name, text, place, match.value))


def _look_in(case: Case, name: str, text: str, place: Place, value: str, tree: exp.Query) -> None:
    for test in list(tree.find_all(exp.EQ, exp.NEQ)):
        if (
            test.left.name.lower() == name.lower()
            and test.right.is_string
            and test.right.name == text
        ):
            test.set("this", _column(case, place, test.parent_select))
            test.set("expression", exp.Literal.string(value))


def _other_column(case: Case) -> Iterator[Mend]:
    """The question names one column that goes unread, and the query reads one that nobody named."""
    meant = {
        case.sql(place): (term, place)
        for term in case.unread
        for place in case.columns
        if case.names_column(place, term) and not is_key(*place)
    }
    valued = {match.place[2] for match in case.question.matches}
    strays = {
        (column.name, case.knowledge.profile(table, column).kind)
        for table, column in case.read_in([case.query.resolved])
        if not (is_key(table, column) or case.mentioned(column.name) or column.name in valued)
        and not telling(column.name) & LABELS
    }
    if len(meant) == len(strays) == 1 and not case.has(exp.CTE):
        [(term, place)], [(stray, kind)] = meant.values(), strays
        compared = (n.parent for n in case.nodes if n.is_string)
        is_filter = any(c.name == stray for _, c in case.read_in(filter(None, compared)))
        if not is_filter and kind == case.knowledge.profile(*place).kind:
            yield Mend(_following(term.text), partial(_swap, case, stray, place))


def _swap(case: Case, name: str, place: Place, tree: exp.Query) -> None:
    for column in list(tree.find_all(exp.Column)):
        if column.name.lower() == name.lower():
            column.replace(_column(case, place, column.parent_select))


def _ranked_by(case: Case) -> Iterator[Mend]:
    """In "the one with the lowest price", the column that decides follows the superlative."""
    tree, found = case.query.tree, cues.EXTREME.findall(case.orders)
    order = clause(tree, "order")
    if len(found) != 1 or not order or not clause(tree, "limit") or clause(tree, "group"):
        return
    said, key = case.after(found[0]), order.expressions[0].this
    places = [p for p in case.columns if case.is_amount(p) and case.named(p, said)]
    places = [place for place in places if place[0] in case.tables] or places
    is_plain = isinstance(key, exp.Column) and not any(map(totals, case.outputs))
    if len(places) == 1 and is_plain and not share_said(telling(key.name), said):
        column = _column(case, places[0], tree)
        yield Mend(_following(f"{found[0]} {said[0].text}"), partial(_order_by, column))


def _order_by(column: exp.Column, tree: exp.Query) -> None:
    tree.args["order"].expressions[0].set("this", column)


def _bounds(case: Case) -> Iterator[Mend]:
    if case.allows(cues.NOT) or case.agreed:
        return
    tests = [t for t in case.query.tree.find_all(*_ORDERINGS) if isinstance(t.right, exp.Literal)]
    for test in tests:
        number = test.right.name
        if not number.isdigit() or sum(other.right.name == number for other in tests) > 1:
            continue
        spelled = "|".join([number, *(w for w, n in cues.NUMBERS.items() if str(n) == number)])
        said = [
            (found[0], kind)
            for pattern, kind in cues.BOUNDS
            if (
                found := re.search(
                    rf"\b(?:{pattern.replace('{n}', f'(?:{spelled})')})\b(?! \d)", case.words
                )
            )
        ]
        if (
            said
            and not isinstance(test, said[0][1])
            and not re.search("year|age|old", f"{case.words} ".partition(said[0][0])[2][:8])
        ):
            yield Mend(_following(said[0][0]), partial(_compare, test, said[0][1]))


def _compare(test: exp.Expr, kind: type[exp.Expr], tree: exp.Query) -> None:
    same = next(node for node in tree.walk() if node == test)
    same.replace(kind(this=same.this, expression=same.expression))


def _direction(case: Case) -> Iterator[Mend]:
    order = clause(case.query.resolved, "order")
    if not order or len(order.expressions) > 1:
        return
    key = order.expressions[0]
    names = {word for column in key.find_all(exp.Column) for word in telling(column.name)}
    ways = [(cues.DESCENDING, True), (cues.ASCENDING, False)]
    if names & stems("age birth"):
        ways += [(cues.OLD, "age" in names), (cues.YOUNG, "age" not in names)]
    said = {down: case.cue(cue) for cue, down in ways if case.cue(cue)}
    if not said and clause(case.query.resolved, "limit") and not names & _BACKWARDS:
        said = {
            down: case.cue(cue)
            for cue, down in ((cues.HIGH, True), (cues.LOW, False))
            if case.cue(cue)
        }
        said = said if len(cues.EXTREME.findall(case.orders)) == 1 else {}
    if len(said) == 1 and bool(key.args.get("desc")) not in said:
        [(down, words)] = said.items()
        yield Mend(_following(words), partial(_turn, down, case.query.catalogue.dialect))


def _turn(down: bool, dialect: str, tree: exp.Query) -> None:
    key = tree.args["order"].expressions[0]
    text = f"{key.this.sql(dialect)} {'DESC' if down else 'ASC'}"
    key.replace(exp.maybe_parse(text, into=exp.Ordered, dialect=dialect))


def _shown(case: Case) -> Iterator[Mend]:
    tree = case.query.tree
    if not case.top or tree.is_star or any(key.is_int for key in _keys(tree)):
        return
    grouped = clause(tree, "group") is not None
    missing, spare = list(missing_outputs(case)), list(unasked_outputs(case))
    for item, places in missing if grouped or not any(map(totals, case.outputs)) else ():
        is_figure = any(
            cue.search(spoken(item)) for cue in (cues.EXTREME, cues.AVERAGE, cues.MAY_COUNT)
        )
        if len(places) > 1 or is_figure or (grouped and places[0][0] not in case.tables):
            continue
        column = _column(case, places[0], tree)
        if len(case.outputs) < len(case.wanted):
            yield Mend(_following(spoken(item)), partial(_show, column, None))
        elif (position := _stand_in(case, item, spare)) is not None:
            yield Mend(_following(spoken(item)), partial(_show, column, position))
    if spare and not missing and len(spare) < len(case.outputs):
        output = case.outputs[spare[-1]]
        if grouped or not totals(output):
            yield Mend(_left_out(case.written(output)), partial(_hide, spare[-1]))


def _stand_in(case: Case, item: Sequence[Term], spare: Sequence[int]) -> int | None:
    """The position of the column that the query shows in the place of a listed one."""
    others = [other for other in case.wanted if other != item]
    for position, output in enumerate(case.outputs):
        place = next(case.read_in([output]), None) if isinstance(output, exp.Column) else None
        if not place or any(case.named(place, other) for other in others):
            continue
        if position in spare or held(place, item) or len(case.outputs) == 1:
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


def _groups(case: Case) -> Iterator[Mend]:
    top, words = case.top, case.cue(cues.EACH)
    if not top or not words or case.has(exp.CTE) or not any(map(totals, case.outputs)):
        return
    tree, group = case.query.tree, clause(case.query.tree, "group")
    plain_ones = [output.unalias() for output in tree.selects if not totals(output)]
    if not group and plain_ones and not tree.is_star:
        keys = [key.copy() for key in plain_ones]
        yield Mend(_following(words), lambda copy: copy.set("group", exp.Group(expressions=keys)))
    elif group and not plain_ones:
        shown = [*(key.copy() for key in group.expressions), *(o.copy() for o in tree.selects)]
        yield Mend(_following(words), lambda copy: copy.set("expressions", shown))


def _namesakes(case: Case) -> Iterator[Mend]:
    """Two customers of one name are still two, so what is counted for each goes by their key."""
    top, group = case.top, clause(case.query.resolved, "group")
    if not top or not group or not top.args.get("joins"):
        return
    keys = list(case.read_in(group.expressions))
    for table, column in keys:
        key = table.column(table.primary_key[0]) if len(table.primary_key) == 1 else None
        is_parent = any(
            not hop.to_one and hop.right in case.tables
            for hop in neighbours(case.query.catalogue, table)
        )
        is_unique = (column.name,) in table.unique_keys or any(is_key(*place) for place in keys)
        if (
            key
            and is_parent
            and telling(column.name) & LABELS
            and not is_unique
            and not case.cue(cues.COMMON)
        ):
            note = phrase("Kept rows of {table} that share a name apart.", table=table.name)
            added = _column(case, (table, key), case.query.tree)
            yield Mend(note, partial(_group_also_by, added))
            return


def _group_also_by(column: exp.Column, tree: exp.Query) -> None:
    tree.args["group"].append("expressions", column)


def _needless_tables(case: Case) -> Iterator[Mend]:
    """One at the end of a chain of joins, which gives no column and which nobody named."""
    top = case.top
    joins = top.args.get("joins") or [] if top else []
    if (
        not top
        or not joins
        or top.is_star
        or case.query.tree.is_star
        or any(j.side or not j.args.get("on") for j in joins)
    ):
        return
    if any(isinstance(count.this, exp.Star) for count in top.find_all(exp.Count)) and clause(
        top, "group"
    ):
        return  # its rows may be the ones that are counted
    for position, source in enumerate(sources(top)):
        table = case.query.table_of(source)
        uses = [c for c in top.find_all(exp.Column) if c.table == source.alias]
        join = joins[max(position - 1, 0)]
        if (
            table
            and len(uses) == 1
            and uses[0].parent is join.args["on"]
            and not case.mentioned(table.name)
        ):
            yield Mend(_left_out(table.name), partial(_unjoin, position))


def _unjoin(position: int, tree: exp.Query) -> None:
    join = tree.args["joins"][max(position - 1, 0)].pop()
    if position == 0:
        tree.args["from_"].set("this", join.this)


def _distinct(case: Case) -> Iterator[Mend]:
    top, words = case.top, case.cue(cues.DISTINCT)
    if not top or not words or case.has(exp.Distinct, exp.Group, exp.Limit):
        return
    calls = [call for output in case.outputs for call in totals(output)]
    if not calls:
        yield Mend(_following(words), lambda tree: tree.set("distinct", exp.Distinct()))
    elif (
        len(calls) == 1
        and isinstance(calls[0], exp.Count)
        and isinstance(calls[0].this, exp.Column)
    ):
        yield Mend(_following(words), _count_once)


def _count_once(tree: exp.Query) -> None:
    call = next(call for output in tree.selects for call in totals(output))
    call.set("this", exp.Distinct(expressions=[call.this]))
