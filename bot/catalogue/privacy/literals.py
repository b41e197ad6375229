"""Finds and masks the literal values in SQL, and in sentences that quote a condition."""

import re
from collections.abc import Iterator

from sqlglot import exp

_EQUALITIES = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ, exp.In)
_NO_VALUE = re.compile(r"[\W_]*|(?:%\w\W*)+|\$[.\[].*|day|week|month|quarter|year", re.IGNORECASE)
_FORMAT = re.compile(r"[\d\W]*|(?:%\w\W*)+|day|week|month|quarter|year", re.IGNORECASE)
_SHORTEST_NUMBER = 4
_STRING = r"'((?:[^']|'')*)'"
_CONDITION = re.compile(
    r"""(?:["`]?(\w+)["`]?\.)?(?:["`]([^"`]+)["`]|\b(\w+))\)*\s*"""
    rf"(?:=|<>|!=|(?:not\s+)?(?:i?like|in)|is(?:\s+not)?)\s*\(?((?:\s*{_STRING}\s*,?)+)",
    re.IGNORECASE,
)


def compared_in_sql(tree: exp.Expr) -> Iterator[tuple[str, list[exp.Expr]]]:
    """Each value with the operands of its test. A bound such as `salary > 50000` is none."""
    for literal in tree.find_all(exp.Literal):
        text = literal.name
        if _NO_VALUE.fullmatch(text) or _is_key(literal):
            continue
        test = _test_around(literal)
        has_letters = literal.is_string and any(map(str.isalpha, text))
        is_exact = isinstance(test, (*_EQUALITIES, exp.Like, exp.ILike, exp.Case))
        is_distinctive = literal.is_string or len(text) >= _SHORTEST_NUMBER
        if test and (has_letters or (is_exact and is_distinctive)):
            operands = [test.this] if isinstance(test, exp.Case) else list(test.iter_expressions())
            yield text.strip("%"), operands


def compared_in_text(text: str) -> Iterator[tuple[str, str, str]]:
    """The table, which may be empty, the column and the value of each `column = 'value'`."""
    for found in _CONDITION.finditer(text):
        for value in re.findall(_STRING, found[4]):
            if not _NO_VALUE.fullmatch(value):
                yield found[1] or "", found[2] or found[3], value.replace("''", "'").strip("%")


def quotes_values(text: str) -> bool:
    """Whether a text holds a string literal that may have come from the warehouse."""
    return any(not _FORMAT.fullmatch(value) for value in re.findall(rf"(?<!\w){_STRING}", text))


def without_values(sql: str) -> str:
    """Masks a statement's string literals, except date formats and units of time."""

    def masked(found: re.Match[str]) -> str:
        harmless = _FORMAT.fullmatch(found[1]) and not re.search(r"\d", found[1])
        return found[0] if harmless else "'…'"

    return re.sub(r"'((?:[^'\\]|''|\\.)*)'", masked, sql)


def _is_key(literal: exp.Literal) -> bool:
    reads = (exp.Bracket, exp.JSONExtract, exp.JSONExtractScalar, exp.JSONBExtractScalar)
    return isinstance(literal.parent, (*reads, exp.JSONBExtract, exp.Interval))


def _test_around(literal: exp.Literal) -> exp.Expr | None:
    """The comparison, or else the outermost call, such as `starts_with(name, 'Ro')`."""
    node: exp.Expr = literal
    call = None
    while parent := node.parent:
        if isinstance(parent, exp.Predicate):
            return parent
        if isinstance(parent, exp.If):
            case = parent.parent
            is_listed = node.arg_key == "this" and isinstance(case, exp.Case) and case.this
            return case if is_listed else call
        if isinstance(parent, exp.Case | exp.Connector | exp.Query):
            break
        call = parent if isinstance(parent, exp.Func | exp.Binary) else call
        node = parent
    return call
