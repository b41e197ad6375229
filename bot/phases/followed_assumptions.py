"""The agreed meanings that a query can be shown to follow."""

from sqlglot import exp

from bot.drafting.unmet_assumptions import columns_read
from bot.errors import SqlError
from bot.phrases import Phrase
from bot.sql.query import Query
from bot.sql.syntax.navigate import clause, conjuncts
from bot.sql.syntax.parse import parse
from bot.sql.usage import link
from bot.workflow.assumptions import AllRows, Assumption, RowFilter, join_of
from bot.workflow.meanings import statement
from bot.workflow.proposals import Reading
from bot.workflow.state import State


def followed_meanings(state: State, query: Query) -> list[Phrase]:
    """A sentence for each. A meaning that names no column cannot be verified, and is omitted."""
    read = columns_read(link(query))
    followed = []
    for ambiguity in state.facts("clarify").ambiguities:
        chosen = state.chosen(ambiguity)
        labels = [reading.label for reading in chosen]
        rivals = _columns(*ambiguity.readings) - _columns(*chosen)
        holds = (_follows(query, read, _columns(r), a) for r in chosen for a in r.assumptions)
        if chosen and not rivals & read and all(holds):
            followed.append(statement(ambiguity.term, labels, ambiguity))
    return followed


def _columns(*readings: Reading) -> set[str]:
    return {column.casefold() for reading in readings for column in reading.columns}


def _follows(query: Query, read: set[str], own: set[str], assumption: Assumption) -> bool:
    if isinstance(assumption, AllRows):
        return not own & read
    if not own or not own <= read or join_of(assumption):
        return False
    if not isinstance(assumption, RowFilter):
        return True
    try:
        agreed = conjuncts(parse(assumption.condition, query.catalogue.dialect))
    except SqlError:
        return False
    selects = query.tree.find_all(exp.Select)
    applied = {_canonical(test) for s in selects for test in conjuncts(clause(s, "where"))}
    return all(_canonical(test) in applied for test in agreed)


def _canonical(test: exp.Expr) -> str:
    """A normal form that is equal for conditions that leave out the same values."""
    test = test.unnest().copy()
    if isinstance(test, exp.Or) and isinstance(test.right, exp.Is):
        test = test.left.unnest()
    if isinstance(test, exp.NEQ):
        test = exp.Not(this=test.left.isin(test.right))
    for listed in test.find_all(exp.In):
        listed.set("expressions", sorted(listed.expressions, key=str))
    return str(test.transform(_unqualified))


def _unqualified(node: exp.Expr) -> exp.Expr:
    return exp.column(node.name.casefold()) if isinstance(node, exp.Column) else node
