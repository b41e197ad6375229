"""Whether a function that a team added to PostgreSQL only computes a value from its arguments.

PostgreSQL does not enforce IMMUTABLE. So the function's body is read too,
word by word, because no parser here knows PL/pgSQL.
"""

import hashlib
from collections.abc import Iterator
from typing import ClassVar

from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from bot.phrases import Phrase, phrase
from bot.sql.catalogue import Catalogue, Function
from bot.sql.dialects import dialect_of
from bot.sql.syntax.parse import MOST_CHARACTERS, read

MOST_NESTED_CALLS = 20

_STATEMENTS = """
alter analyze call checkpoint close cluster comment commit copy create deallocate delete discard do
drop execute explain fetch grant import insert listen load lock merge move notify open operator
prepare reassign refresh reindex reset revoke rollback set show table truncate update vacuum
"""
_BEFORE_BRACKETS = """
and as between bit by case char character constant decimal default else elseif elsif for from if
ilike in interval is like loop not numeric or over return select then time timestamp timestamptz
to varchar varying when where while zone
"""
"""Keywords and types that can stand before a bracket without being calls."""
_WITH_FROM = ("extract", "substring", "trim", "overlay")


class UserFunctions:
    def __init__(self, catalogue: Catalogue, allowed: frozenset[str]) -> None:
        self._allowed = allowed
        self._overloads: dict[str, list[Function]] = {}
        self._on_path: dict[str, list[Function]] = {}
        for function in catalogue.functions:
            name, full = function.name.lower(), f"{function.schema}.{function.name}".lower()
            for written in (full, f"{catalogue.database.lower()}.{full}"):
                self._overloads.setdefault(written, []).append(function)
                self._on_path.setdefault(written, []).append(function)
            self._overloads.setdefault(name, []).append(function)
            if function.on_path:
                self._on_path.setdefault(name, []).append(function)
        self._faults: dict[Function, Phrase | None] = {}

    def has(self, name: str) -> bool:
        return name in self._on_path

    def fault(self, name: str) -> Phrase | None:
        """Why a function is not allowed, if any overload is not: the server may choose any."""
        return next(filter(None, (self._fault(f, ()) for f in self._on_path[name])), None)

    def fingerprint(self, name: str) -> str:
        """A hash of the bodies of all overloads, and of the functions that those call."""
        found, waiting = set[Function](), list(self._on_path[name])
        while waiting:
            if (function := waiting.pop()) not in found:
                found.add(function)
                calls = _calls(_tokens(function.body))
                waiting += [f for call in calls for f in self._overloads.get(call, [])]
        bodies = sorted((f.schema, f.name, f.body) for f in found)
        return hashlib.sha256(repr(bodies).encode()).hexdigest()[:16]

    def _fault(self, function: Function, callers: tuple[Function, ...]) -> Phrase | None:
        if function in callers[-1:]:
            return None
        if function not in self._faults:
            self._faults[function] = next(self._objections(function, (*callers, function)), None)
        return self._faults[function]

    def _objections(self, function: Function, callers: tuple[Function, ...]) -> Iterator[Phrase]:
        if not function.immutable:
            yield phrase("it is not IMMUTABLE")
        if function.security_definer:
            yield phrase("it is SECURITY DEFINER")
        if function.language not in ("sql", "plpgsql"):
            yield phrase("it is written in {language}", language=function.language)
        tokens = _tokens(function.body)
        if not tokens or len(callers) > MOST_NESTED_CALLS:
            yield phrase("its body cannot be checked")
        if _reads_or_runs(tokens):
            yield phrase("it may read a table or run a statement")
        for name in _calls(tokens):
            # A function can set its own search path, so a bare name may mean any schema's.
            overloads = self._overloads.get(name, [])
            if name.removeprefix("pg_catalog.") in self._allowed:
                overloads = [f for f in overloads if f.language not in ("c", "internal")]
            elif not overloads and name not in _BEFORE_BRACKETS.split():
                yield phrase("it calls {name}", name=name[:80])
            if any(self._fault(overload, callers) for overload in overloads):
                yield phrase("it calls {name}", name=name[:80])


def called_definitions(text: str, catalogue: Catalogue) -> dict[str, str]:
    """A fingerprint of each of the database's own functions that a guarded text calls."""
    if not catalogue.functions:
        return {}
    listed = dialect_of(catalogue.dialect).functions
    own, calls = UserFunctions(catalogue, listed), set(read(text, catalogue.dialect).calls)
    return {f"{name}()": own.fingerprint(name) for name in sorted(calls - listed) if own.has(name)}


class _Tokenizer(Postgres.Tokenizer):
    COMMANDS: ClassVar[set[T]] = set()
    """sqlglot would take all that follows a word such as DECLARE for one string."""


def _tokens(body: str) -> list[Token]:
    """The tokens of a body. Empty if it cannot be read."""
    try:
        return _Tokenizer("postgres").tokenize(body) if len(body) <= MOST_CHARACTERS else []
    except TokenError:
        return []


def _reads_or_runs(tokens: list[Token]) -> bool:
    words = ["" if _is_text(token) else token.text.lower() for token in tokens]
    openers = [""]
    for at, word in enumerate(words):
        before = words[max(at - 2, 0) : at]
        if tokens[at].token_type == T.L_PAREN:
            openers.append(words[at - 1])
        elif tokens[at].token_type == T.R_PAREN:
            openers = openers[:-1] or [""]
        elif word == "select":
            openers[-1] = ""
        elif word == "from":
            compares = before in (["is", "distinct"], ["not", "distinct"])
            if not compares and openers[-1] not in _WITH_FROM:
                return True
        elif set(word.split()) & set(_STATEMENTS.split()):
            return True
    return False


def _calls(tokens: list[Token]) -> Iterator[str]:
    """Names before a bracket, and those after a dot: PostgreSQL reads `x.f` as `f(x)`."""
    kinds = [*(token.token_type for token in tokens), None]
    for at, token in enumerate(tokens):
        is_name = token.token_type == T.IDENTIFIER or token.text[:1].isidentifier()
        before = "".join(t.text for t in tokens[max(at - 2, 0) : at])
        is_dot = kinds[at - 1] in (T.DOT, T.NUMBER) and before.endswith(".")  # as in `$1.f`
        dotted = is_dot and not before.endswith("..")
        if not is_name or _is_text(token):
            continue
        if kinds[at + 1] == T.L_PAREN:
            name = token.text if token.token_type == T.IDENTIFIER else token.text.split()[-1]
            yield (f"{tokens[at - 2].text}.{name}" if dotted else name).lower()
        elif dotted:
            yield token.text.lower()


def _is_text(token: Token) -> bool:
    return token.token_type.name.endswith("STRING")
