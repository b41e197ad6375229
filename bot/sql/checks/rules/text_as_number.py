"""Finds numbers that are stored as text, and so are ordered like words: 9 after 10."""

import operator
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import pairwise
from typing import Any

from sqlglot import exp

from bot.phrases import Phrase, Value, phrase
from bot.sql.checks.analysis.expressions import (
    COMPARISONS,
    MIRRORED,
    ORDERINGS,
    function_name,
    unparen,
    within,
)
from bot.sql.checks.analysis.lineage import defined, origin, type_of
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding, Fix
from bot.sql.checks.fixes import EditableQuery, fix
from bot.sql.checks.format import label_of, name_of, plain_sql, quoted
from bot.sql.checks.probes import (
    Inquiry,
    Probing,
    ask,
    ask_source,
    probe_copy,
    rows,
    without_probes,
)

FIRST_ROWS, MOST_VALUES = 100, 5_000

_NUMBER = re.compile(r"-?\d{1,30}(\.\d{1,30})?", re.ASCII)
_SHOWN = re.compile(r"[$€£]? ?(-?\d[\d,]{0,40}(\.\d{1,30})?) ?[%$€£]?", re.ASCII)
_FORMATTERS = {"printf", "format", "numbertostr", "dpipe", "concat"}
_CODE = re.compile(r"zip|post_?(al)?_?code|phone|fax|isbn|sku", re.IGNORECASE)
_HOLDS: dict[type, Callable[[Any, Any], bool]] = {
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
}
_READINGS = (exp.Cast, exp.JSONExtractScalar, exp.SplitPart, exp.RegexpExtract, exp.Replace)

Bound = tuple[type, exp.Expr]


def text_as_number(block: Block) -> Iterator[Inquiry]:
    if block.dialect.dynamic_types:
        yield from map(without_probes, _never_equal(block))
    for user, node, bounds in _uses(block):
        _, made = defined(block, node)
        found = origin(block, node)
        is_stored = bool(found and found.table) and not _CODE.search(made.name)
        is_read = isinstance(made, _READINGS) and not made.find(exp.AggFunc, exp.Window)
        if (is_stored or is_read) and type_of(block, node) == "text":
            yield _misordered(block, user, node, bounds)
    order = block.node.args.get("order")
    for key in order.expressions if order and block.outputs and not block.outer_columns else ():
        if _is_formatted(block, key.this):
            yield _ordered_as_shown(block, key)


def _is_formatted(block: Block, node: exp.Expr) -> bool:
    """Whether a number is formatted as text, as by `printf('%.2f', total)` or `share || '%'`."""
    home, made = defined(block, node)
    if function_name(made) not in _FORMATTERS:
        return False
    values = [part for part in made.iter_expressions() if not isinstance(part, exp.Literal)]
    return len(values) == 1 and type_of(home, values[0]) in ("integer", "fraction", "unknown")


def _ordered_as_shown(block: Block, key: exp.Ordered) -> Inquiry:
    select = probe_copy(block, block.output_named(key.this))
    select.set("offset", None)
    select.set("limit", exp.Limit(expression=exp.Literal.number(FIRST_ROWS)))
    answer = yield from ask(block, block.sql(select), FIRST_ROWS)
    figures = [
        (row[-1], Decimal(found[1].replace(",", "")))
        for row in answer
        if isinstance(row[-1], str) and (found := _SHOWN.fullmatch(row[-1]))
    ]
    wrong = [_before(a[0], b[0]) for a, b in pairwise(sorted(figures)) if a[1] > b[1]]
    if not wrong:
        return None
    name = label_of(block, key.this)
    hint = f"{name} is a number formatted as text. ORDER BY the number before it is formatted."
    return Finding(
        "text_as_number",
        "warning",
        _message(name_of(block, key.this), wrong[0]),
        block.step,
        hint=hint,
    )


def _message(name: Value, evidence: Phrase) -> Phrase:
    return phrase(
        "{name} holds numbers stored as text, which are compared letter by letter: {evidence}.",
        name=name,
        evidence=evidence,
    )


def _stored_values(block: Block, node: exp.Expr, how: str, most: int) -> Probing[list[str]]:
    """A column's values without the filters, which an engine may apply after a conversion."""
    home, made = defined(block, node)
    source, text = next(map(home.source_of, home.columns(made)), None), home.sql(made)
    if source is None or len(home.aliases(made)) > 1:
        return []
    answer = yield from ask_source(
        source, how + text, [f"({text}) IS NOT NULL"], f"LIMIT {most}", most
    )
    return [str(value) for (value,) in answer]


def _uses(block: Block) -> Iterator[tuple[exp.Expr, exp.Expr, list[Bound]]]:
    """Each place where order matters, the value there, and what it is compared with."""
    for user in block.find(exp.Ordered, exp.Min, exp.Max):
        yield user, unparen(user.this), []
    for between in block.find(exp.Between):
        bounds: list[Bound] = [(exp.GTE, between.args["low"]), (exp.LTE, between.args["high"])]
        yield from _compared(block, between, between.this, bounds)
    for test in block.find(*ORDERINGS):
        yield from _compared(block, test, test.this, [(type(test), test.expression)])
        yield from _compared(block, test, test.expression, [(MIRRORED[type(test)], test.this)])


def _compared(
    block: Block, user: exp.Expr, node: exp.Expr, bounds: list[Bound]
) -> Iterator[tuple[exp.Expr, exp.Expr, list[Bound]]]:
    """The comparison, if it may be made as text. Only SQLite does so beside a number."""
    literals = all(_NUMBER.fullmatch(_text(bound)) for _, bound in bounds)
    as_text = all(type_of(block, bound) == "text" for _, bound in bounds)
    if literals and (as_text or block.dialect.dynamic_types):
        yield user, unparen(node), bounds
    elif not any(isinstance(unparen(bound), exp.Literal) for _, bound in bounds):
        computed = block.dialect.dynamic_types and not origin(block, bounds[0][1])
        if as_text or computed:
            yield user, unparen(node), []


def _text(node: exp.Expr) -> str:
    node = unparen(node)
    if isinstance(node, exp.Neg):
        return "-" + _text(node.this)
    return node.name if isinstance(node, exp.Literal) else ""


def _misordered(block: Block, user: exp.Expr, node: exp.Expr, bounds: list[Bound]) -> Inquiry:
    first = yield from _stored_values(block, node, "", FIRST_ROWS)
    numbers = list(filter(_NUMBER.fullmatch, first))
    padded = any(re.match(r"0\d", number) for number in numbers)
    if not numbers or len(numbers) < 0.8 * len(first) or padded:
        return None
    column = block.output_named(node)
    if block.correlated(column):
        return None
    where = [part for part in block.filters if not within(user, part)]
    listing = rows(block, f"DISTINCT {block.sql(column)}", where=where)
    answer = yield from ask(block, f"{listing} LIMIT {MOST_VALUES}", MOST_VALUES)
    values = sorted(value for (value,) in answer if isinstance(value, str))
    evidence = _wrongly_filtered(values, bounds) if bounds else _wrongly_ordered(values, user)
    if evidence is None:
        return None
    name = label_of(block, node)
    message = _message(name_of(block, node), evidence)
    hint = f"{name} is text that holds numbers. CAST it to a number to order or compare it."
    offered = yield from _converted(block, user, node, bounds)
    return Finding("text_as_number", "warning", message, block.step, offered, hint)


def _wrongly_filtered(values: list[str], bounds: list[Bound]) -> Phrase | None:
    for value in filter(_NUMBER.fullmatch, values):
        for kind, bound in bounds:
            limit, holds = _text(bound), _HOLDS[kind]
            if holds(value, limit) != holds(Decimal(value), Decimal(limit)):
                return _before(*sorted((value, limit)))
    return None


def _wrongly_ordered(values: list[str], user: exp.Expr) -> Phrase | None:
    numbers = list(filter(_NUMBER.fullmatch, values))
    if numbers and isinstance(user, exp.Min | exp.Max):
        pick = min if isinstance(user, exp.Min) else max
        as_text, as_number = pick(values), pick(numbers, key=Decimal)
        return _before(*sorted((as_text, as_number))) if as_text != as_number else None
    wrong = (_before(a, b) for a, b in pairwise(numbers) if Decimal(a) > Decimal(b))
    word = next((value for value in values if not _NUMBER.fullmatch(value)), None)
    return next(wrong, _before(*sorted((word, numbers[-1]))) if word and numbers else None)


def _before(low: str, high: str) -> Phrase:
    return phrase("{low} counts as less than {high}", low=quoted(low), high=quoted(high))


def _converted(
    block: Block, user: exp.Expr, node: exp.Expr, bounds: list[Bound]
) -> Probing[Fix | None]:
    """A fix that casts, if every stored value is a number or one word that means no value."""
    values = yield from _stored_values(block, node, "DISTINCT ", MOST_VALUES)
    words = [value for value in values if not _NUMBER.fullmatch(value)]
    is_comparison = not isinstance(user, exp.Ordered | exp.Min | exp.Max)
    if len(values) >= MOST_VALUES or len(words) > 1 or (is_comparison and not bounds):
        return None

    def converted(written: exp.Expr) -> exp.Expr:
        value = block.output_named(node).copy() if block.output_named(node) is not node else written
        if words:
            value = exp.Nullif(this=value, expression=exp.Literal.string(words[0]))
        return _as_number(block, value)

    def edit(editable: EditableQuery) -> None:
        for _, bound in bounds:
            editable[bound].replace(exp.Literal.number(_text(bound)))
        editable.swap(node if node.parent is user else node.parent or node, converted)

    # A word turned into NULL would be first in some orders, where it was not before.
    if words and isinstance(user, exp.Ordered) and user.args.get("nulls_first"):
        return None
    return fix(block, phrase("Compare as numbers"), edit)


def _as_number(block: Block, node: exp.Expr) -> exp.Expr:
    return exp.Cast(this=node, to=exp.DataType.build(block.dialect.number_type))


def _never_equal(block: Block) -> Iterator[Finding]:
    """Finds tests like `strftime('%Y', day) = 2024`, in which SQLite converts neither side."""
    for test in block.find(*COMPARISONS, exp.Between, exp.In):
        sides = [side for side in test.iter_expressions() if side.arg_key != "query"]
        makers = exp.TimeToStr | exp.Substring
        texts = [side for side in sides if isinstance(defined(block, side)[1], makers)]
        if len(texts) == 1 and 0 < sum(side.is_number for side in sides) == len(sides) - 1:
            yield _text_beside_number(block, test, texts[0])


def _text_beside_number(block: Block, test: exp.Expr, text: exp.Expr) -> Finding:
    message = phrase(
        "{name} is text but is compared with a number, so the test has the same outcome for "
        "every row.",
        name=name_of(block, text),
    )
    label = phrase("Compare as numbers")
    offered = fix(
        block, label, lambda editable: editable.swap(text, lambda n: _as_number(block, n))
    )
    hint = f"{plain_sql(block, text)} is text and never equals a number. CAST it to INTEGER."
    return Finding("text_as_number", "warning", message, block.step, offered, hint)
