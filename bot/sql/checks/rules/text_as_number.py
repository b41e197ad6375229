"""Numbers that are stored as text, and so are ordered like words: 9 after 10."""

import operator
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import pairwise
from typing import Any

from sqlglot import exp

from bot.phrases import Phrase, phrase
from bot.sql.checks.analysis.expressions import (
    COMPARISONS,
    MIRRORED,
    ORDERINGS,
    bare,
    function_name,
    within,
)
from bot.sql.checks.analysis.lineage import defined, origin, sort_of
from bot.sql.checks.analysis.select_blocks import Block
from bot.sql.checks.findings import Finding, Fix
from bot.sql.checks.fixes import EditableQuery, fix
from bot.sql.checks.format import named, quoted, spelled
from bot.sql.checks.probes import Asking, Inquiry, ask, rows, settled, stored, variant

GLANCE, MOST_VALUES = 100, 5_000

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
        yield from map(settled, _never_equal(block))
    for user, node, bounds in _uses(block):
        _, made = defined(block, node)
        found = origin(block, node)
        is_stored = bool(found and found.table) and not _CODE.search(made.name)
        is_read = isinstance(made, _READINGS) and not made.find(exp.AggFunc, exp.Window)
        if (is_stored or is_read) and sort_of(block, node) == "text":
            yield _misordered(block, user, node, bounds)
    order = block.node.args.get("order")
    for key in order.expressions if order and block.outputs and not block.borrowed else ():
        if _is_formatted(block, key.this):
            yield _ordered_as_shown(block, key)


def _is_formatted(block: Block, node: exp.Expr) -> bool:
    """A figure made into text for show, such as `printf('%.2f', total)` or `share || '%'`."""
    home, made = defined(block, node)
    if function_name(made) not in _FORMATTERS:
        return False
    values = [part for part in made.iter_expressions() if not isinstance(part, exp.Literal)]
    return len(values) == 1 and sort_of(home, values[0]) in ("integer", "fraction", "unknown")


def _ordered_as_shown(block: Block, key: exp.Ordered) -> Inquiry:
    select = variant(block, block.meaning(key.this))
    select.set("offset", None)
    select.set("limit", exp.Limit(expression=exp.Literal.number(GLANCE)))
    answer = yield from ask(block, block.sql(select), GLANCE)
    figures = [
        (row[-1], Decimal(found[1].replace(",", "")))
        for row in answer
        if isinstance(row[-1], str) and (found := _SHOWN.fullmatch(row[-1]))
    ]
    wrong = [_before(a[0], b[0]) for a, b in pairwise(sorted(figures)) if a[1] > b[1]]
    if not wrong:
        return None
    name = named(block, key.this)
    hint = f"{name} is a number formatted as text. ORDER BY the number before it is formatted."
    return Finding("text_as_number", "warning", _message(name, wrong[0]), block.step, hint=hint)


def _message(name: str, evidence: Phrase) -> Phrase:
    return phrase(
        "{name} holds numbers stored as text, which are compared letter by letter: {evidence}.",
        name=name,
        evidence=evidence,
    )


def _stored_values(block: Block, node: exp.Expr, how: str, most: int) -> Asking[list[str]]:
    """Whatever the query's filters, which an engine may apply after a conversion."""
    home, made = defined(block, node)
    source, text = next(map(home.source_of, home.columns(made)), None), home.sql(made)
    if source is None or len(home.aliases(made)) > 1:
        return []
    answer = yield from stored(source, how + text, [f"({text}) IS NOT NULL"], f"LIMIT {most}", most)
    return [str(value) for (value,) in answer]


def _uses(block: Block) -> Iterator[tuple[exp.Expr, exp.Expr, list[Bound]]]:
    """Each place where order matters, the value there, and what it is compared with."""
    for user in block.find(exp.Ordered, exp.Min, exp.Max):
        yield user, bare(user.this), []
    for between in block.find(exp.Between):
        bounds: list[Bound] = [(exp.GTE, between.args["low"]), (exp.LTE, between.args["high"])]
        yield from _compared(block, between, between.this, bounds)
    for test in block.find(*ORDERINGS):
        yield from _compared(block, test, test.this, [(type(test), test.expression)])
        yield from _compared(block, test, test.expression, [(MIRRORED[type(test)], test.this)])


def _compared(
    block: Block, user: exp.Expr, node: exp.Expr, bounds: list[Bound]
) -> Iterator[tuple[exp.Expr, exp.Expr, list[Bound]]]:
    """Beside a number, text is converted or refused, except by SQLite for a literal."""
    literals = all(_NUMBER.fullmatch(_text(bound)) for _, bound in bounds)
    as_text = all(sort_of(block, bound) == "text" for _, bound in bounds)
    if literals and (as_text or block.dialect.dynamic_types):
        yield user, bare(node), bounds
    elif not any(isinstance(bare(bound), exp.Literal) for _, bound in bounds):
        computed = block.dialect.dynamic_types and not origin(block, bounds[0][1])
        if as_text or computed:
            yield user, bare(node), []


def _text(node: exp.Expr) -> str:
    node = bare(node)
    if isinstance(node, exp.Neg):
        return "-" + _text(node.this)
    return node.name if isinstance(node, exp.Literal) else ""


def _misordered(block: Block, user: exp.Expr, node: exp.Expr, bounds: list[Bound]) -> Inquiry:
    first = yield from _stored_values(block, node, "", GLANCE)
    numbers = list(filter(_NUMBER.fullmatch, first))
    padded = any(re.match(r"0\d", number) for number in numbers)
    if not numbers or len(numbers) < 0.8 * len(first) or padded:
        return None
    column = block.meaning(node)
    if block.correlated(column):
        return None
    where = [part for part in block.filters if not within(user, part)]
    listing = rows(block, f"DISTINCT {block.sql(column)}", where=where)
    answer = yield from ask(block, f"{listing} LIMIT {MOST_VALUES}", MOST_VALUES)
    values = sorted(value for (value,) in answer if isinstance(value, str))
    evidence = _wrongly_filtered(values, bounds) if bounds else _wrongly_ordered(values, user)
    if evidence is None:
        return None
    name = named(block, node)
    message = _message(name, evidence)
    hint = f"{name} is text that holds numbers. CAST it to a number to order or compare it."
    repair = yield from _converted(block, user, node, bounds)
    return Finding("text_as_number", "warning", message, block.step, repair, hint)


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
) -> Asking[Fix | None]:
    """Safe once every stored value is known to be a number, or one word that stands for none."""
    values = yield from _stored_values(block, node, "DISTINCT ", MOST_VALUES)
    words = [value for value in values if not _NUMBER.fullmatch(value)]
    is_comparison = not isinstance(user, exp.Ordered | exp.Min | exp.Max)
    if len(values) >= MOST_VALUES or len(words) > 1 or (is_comparison and not bounds):
        return None

    def converted(written: exp.Expr) -> exp.Expr:
        value = block.meaning(node).copy() if block.meaning(node) is not node else written
        if words:
            value = exp.Nullif(this=value, expression=exp.Literal.string(words[0]))
        return _as_number(block, value)

    def edit(draft: EditableQuery) -> None:
        for _, bound in bounds:
            draft[bound].replace(exp.Literal.number(_text(bound)))
        draft.swap(node if node.parent is user else node.parent or node, converted)

    # A word turned into NULL would be first in some orders, where it was not before.
    if words and isinstance(user, exp.Ordered) and user.args.get("nulls_first"):
        return None
    return fix(block, phrase("Compare as numbers"), edit)


def _as_number(block: Block, node: exp.Expr) -> exp.Expr:
    return exp.Cast(this=node, to=exp.DataType.build(block.dialect.number_type))


def _never_equal(block: Block) -> Iterator[Finding]:
    """SQLite converts neither side of `strftime('%Y', day) = 2024`."""
    for test in block.find(*COMPARISONS, exp.Between, exp.In):
        sides = [side for side in test.iter_expressions() if side.arg_key != "query"]
        texts = [
            side
            for side in sides
            if isinstance(defined(block, side)[1], exp.TimeToStr | exp.Substring)
        ]
        if (
            len(texts) == 1
            and len(sides) > 1
            and all(s.is_number for s in sides if s is not texts[0])
        ):
            yield _text_beside_number(block, test, texts[0])


def _text_beside_number(block: Block, test: exp.Expr, text: exp.Expr) -> Finding:
    message = phrase(
        "{name} is text but is compared with a number, so “{filter}” has the same outcome for "
        "every row.",
        name=named(block, text),
        filter=spelled(block, test),
    )
    label = phrase("Compare as numbers")
    repair = fix(block, label, lambda draft: draft.swap(text, lambda n: _as_number(block, n)))
    hint = f"{spelled(block, text)} is text and never equals a number. CAST it to INTEGER."
    return Finding("text_as_number", "warning", message, block.step, repair, hint)
