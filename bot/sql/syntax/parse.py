"""Parses text into a syntax tree, within limits of size and nesting."""

import logging
import re
from dataclasses import dataclass
from itertools import accumulate

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from bot.errors import SqlError
from bot.phrases import phrase
from bot.sql.syntax.recording_parser import positions, recorder

MOST_CHARACTERS = 100_000
MOST_BRACKETS = 20
MOST_STEPS = 100
MOST_DEPTH = 200
"""The depth of the tree, counting a chain of one operator as one level."""
MOST_TERMS = 500
"""The length of a chain of OR, `+`, UNION or the like. It is SQLite's limit for a UNION."""

_NESTING = {T.L_PAREN: 1, T.L_BRACKET: 1, T.R_PAREN: -1, T.R_BRACKET: -1}


# Its warnings quote the SQL, and concern translations that are never used here.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


class Unreadable(SqlError):
    """The text is not one statement of the dialect."""


@dataclass(frozen=True)
class Statement:
    tree: exp.Expr
    tokens: tuple[Token, ...]
    calls: tuple[str, ...]
    """The functions called, in lower case, whatever nodes sqlglot made of them."""


def parse(text: str, dialect: str) -> exp.Expr:
    """The one statement in `text`, unguarded."""
    return read(text, dialect).tree


def read(text: str, dialect: str) -> Statement:
    text = text.removeprefix("\ufeff")
    tokens = _one_statement(tokenise(text, dialect))
    if max(accumulate(_NESTING.get(token.token_type, 0) for token in tokens)) > MOST_BRACKETS:
        raise _too_deep()
    parser = recorder(dialect)
    try:
        tree = parser.parse(tokens, text)[0]
    except RecursionError:
        raise _too_deep() from None
    except Exception as error:  # sqlglot raises many kinds of error for odd arguments
        overflowed = isinstance(error.__context__, RecursionError)
        raise (_too_deep() if overflowed else _syntax_error(error)) from None
    # A table that was read but left out of the tree would escape every check.
    if tree is None or not parser.table_starts <= positions(tree).keys():
        raise _syntax_error(None)
    _refuse_depth(tree)
    if sum(1 for _ in tree.find_all(exp.CTE)) > MOST_STEPS:
        raise SqlError(phrase("The SQL has more than {most} steps. Merge some.", most=MOST_STEPS))
    return Statement(tree, tuple(tokens), tuple(parser.calls))


def view_body(definition: str | None, dialect: str) -> exp.Query | None:
    """The query in a view's definition, if it can be read."""
    try:
        tree = parse(definition or "", dialect)
    except SqlError:
        return None
    body = tree.expression if isinstance(tree, exp.Create) else tree
    return body if isinstance(body, exp.Query) else None


def tokenise(text: str, dialect: str) -> list[Token]:
    """The tokens, without comments: sqlglot would follow instructions in those."""
    if len(text) > MOST_CHARACTERS:
        raise SqlError(
            phrase("The SQL is longer than {most} characters. Shorten it.", most=MOST_CHARACTERS)
        )
    if re.search("[\0\ud800-\udfff]", text):
        raise Unreadable(phrase("The SQL holds characters that are not text. Save it as UTF-8."))
    try:
        tokens = Dialect.get_or_raise(dialect).tokenize(text)
    except TokenError:
        raise Unreadable(
            phrase("The SQL cannot be read: a quote or a comment is never closed. Close it.")
        ) from None
    for token in tokens:
        token.comments = []
    return tokens


def _one_statement(tokens: list[Token]) -> list[Token]:
    kept = [i for i, token in enumerate(tokens) if token.token_type != T.SEMICOLON]
    if not kept:
        raise Unreadable(phrase("There is no SQL here. Write one SELECT."))
    if len(kept) != kept[-1] - kept[0] + 1:
        raise Unreadable(phrase("The SQL holds several statements. Write exactly one SELECT."))
    return [tokens[i] for i in kept]


def _refuse_depth(tree: exp.Expr) -> None:
    """Limits nesting and chains separately, since a flat chain parses as a left-deep tree."""
    stack = [(tree, 1, 0)]
    while stack:
        node, depth, links = stack.pop()
        if depth > MOST_DEPTH:
            raise _too_deep()
        if links + 2 > MOST_TERMS:
            raise SqlError(
                phrase(
                    "The SQL chains more than {most} terms with OR, AND, UNION or another"
                    " operator. Shorten the chain, for example with IN (…) or VALUES.",
                    most=MOST_TERMS,
                )
            )
        for child in node.iter_expressions():
            is_link = child.arg_key == "this" and _continues(node, child)
            stack.append((child, depth + (not is_link), links + is_link))


def _continues(node: exp.Expr, left: exp.Expr) -> bool:
    if isinstance(node, exp.Connector):
        return isinstance(left, exp.Connector)
    if isinstance(node, exp.SetOperation):
        return isinstance(left, exp.SetOperation)
    both = isinstance(node, exp.Binary) and isinstance(left, exp.Binary)
    return both and not isinstance(node, exp.Predicate | exp.Dot)


def too_intricate() -> SqlError:
    return SqlError(phrase("The SQL is too intricate to check. Split it into steps."))


def _too_deep() -> SqlError:
    return SqlError(phrase("The SQL is nested too deeply. Split it into steps with WITH."))


def _syntax_error(error: Exception | None) -> Unreadable:
    detail = error.errors[0] if isinstance(error, ParseError) and error.errors else {}
    if not detail.get("highlight"):
        return Unreadable(
            phrase("The SQL cannot be read. Check its syntax and the arguments of its functions.")
        )
    near = " ".join(f"{detail['start_context'][-30:]}{detail['highlight'][:30]}".split())
    return Unreadable(
        phrase(
            "The SQL cannot be read on line {line}, at the end of “{near}”. Check its syntax.",
            line=str(detail["line"]),
            near=near,
        )
    )
