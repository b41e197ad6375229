"""The sentences about one SELECT or UNION, without the queries inside it."""

from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.optimizer.scope import find_all_in_scope

from bot.phrases import Phrase, Value, phrase
from bot.sql.describe.conditions import all_of
from bot.sql.describe.renderer import Words, only
from bot.sql.describe.row_meaning import multiplies, plain_keys
from bot.sql.describe.sorting import sort_keys
from bot.sql.describe.values import never_missing
from bot.sql.syntax.navigate import clause, conjuncts, equated, joined_sources, sources

_DESCRIBED = {
    "with_",
    "this",
    "expression",
    "expressions",
    "from_",
    "joins",
    "where",
    "group",
    "having",
}
_DESCRIBED |= {"qualify", "distinct", "order", "limit", "offset", "alias"}


@dataclass
class SelectDescription:
    grain: Phrase
    reads: list[Value] = field(default_factory=list)
    measures: list[Phrase] = field(default_factory=list)
    filters: list[Phrase] = field(default_factory=list)
    order: list[Phrase] = field(default_factory=list)
    assumptions: list[Phrase] = field(default_factory=list)


def describe_select(words: Words, query: exp.Query) -> SelectDescription:
    if isinstance(query, exp.Select):
        about = SelectDescription(
            _grain(words, query), [words.names.source(s) for s in sources(query)]
        )
        about.measures = _measures(words, query)
        matched = _matches(words, query, about)
        _filters(words, query, about, matched)
        _missing_values(words, query, about)
    else:
        about = SelectDescription(_combination(words, query))
    about.order = _order(words, query)
    rest: list[exp.Expr] = [
        node for node in query.iter_expressions() if node.arg_key not in _DESCRIBED
    ]
    rest += [n for s in sources(query) for n in s.iter_expressions() if _is_option(s, n)]
    about.assumptions += [phrase("Also applies {sql}.", sql=words.names.sql(node)) for node in rest]
    return about


def _is_option(source: exp.Expr, node: exp.Expr) -> bool:
    """Whether a node modifies its source, as a sample, a pivot or a point in time does."""
    if node.arg_key == "alias":
        return isinstance(source, exp.Table) and bool(source.alias_column_names)
    is_described = node.arg_key in ("this", "db", "catalog", "joins")
    return isinstance(source, exp.Table | exp.Subquery) and not is_described


def _grain(words: Words, select: exp.Select) -> Phrase:
    reshaped = any(source.args.get("pivots") for source in sources(select))
    if multiplies(select) or reshaped:
        return phrase("The rows are reshaped, so one row is not one row of what is read.")
    if plain_keys(select) is None:
        return phrase(
            "Rows are grouped in a special way: {sql}.", sql=words.names.sql(select.args["group"])
        )
    unit = words.result_row(select)
    distinct, keys = clause(select, "distinct"), plain_keys(select)
    if distinct and keys and unit:
        groups = [words.inner(key) for key in keys]
        return phrase(
            "One row for each {unit}, after grouping by {groups}.", unit=unit, groups=groups
        )
    return phrase("One row for each {unit}.", unit=unit) if unit else phrase("One row in all.")


def _combination(words: Words, query: exp.Query) -> Phrase:
    if not isinstance(query, exp.SetOperation):
        inner = query.this
        part = words.names.part(inner) if isinstance(inner, exp.Query) else words.names.sql(inner)
        return phrase("The rows of {parts}.", parts=part)
    distinct = bool(query.args.get("distinct"))
    special = any(query.args.get(name) for name in ("by_name", "side", "kind", "on"))
    # Engines disagree on whether INTERSECT binds tighter than its neighbours.
    mixed = isinstance(query, exp.Intersect) and type(query.this) in (exp.Union, exp.Except)
    branches = _branches(query)
    if (
        special
        or (mixed and not words.dialect.set_operators_bind_equally)
        or not all(isinstance(b, exp.Query) for b in branches)
    ):
        return phrase("The rows of {parts}.", parts=words.names.sql(query))
    parts = [words.names.part(branch.assert_is(exp.Query)) for branch in branches]
    if isinstance(query, exp.Union) and distinct:
        return phrase("The rows of {parts} together, without repeats.", parts=parts)
    if isinstance(query, exp.Union):
        return phrase("The rows of {parts} together, repeats included.", parts=parts)
    pair = dict(zip(("first", "second"), parts, strict=True))
    if isinstance(query, exp.Intersect) and distinct:
        return phrase("The rows found in both {first} and {second}, without repeats.", **pair)
    if isinstance(query, exp.Intersect):
        return phrase("The rows found in both {first} and {second}, repeats included.", **pair)
    if distinct:
        return phrase("The rows of {first} that are not in {second}, without repeats.", **pair)
    return phrase("The rows of {first}, less one for each equal row of {second}.", **pair)


def _branches(query: exp.SetOperation) -> list[exp.Expr]:
    """The two sides, or all branches of a chain of one kind of UNION."""
    found, left = [query.expression], query.this
    while (
        isinstance(query, exp.Union)
        and isinstance(left, exp.Union)
        and only(left, "this", "expression", "distinct")
        and left.args.get("distinct") == query.args.get("distinct")
    ):
        found.append(left.expression)
        left = left.this
    return [left, *reversed(found)]


def _measures(words: Words, select: exp.Select) -> list[Phrase]:
    shown: list[Value] = []
    defined = []
    for output in select.selects:
        node, name = output.unalias(), words.names.output(output)
        if isinstance(node, exp.Column) and not node.is_star:
            value = words.value(node)
            renamed = name not in ("", words.names.bare(node), str(value))
            shown.append(
                phrase("{value} as “{name}”", value=value, name=name) if renamed else value
            )
        elif name:
            defined.append(phrase("“{name}” is {value}.", name=name, value=words.value(node)))
            # Branches of a UNION are matched by position.
            shown += [phrase("“{text}”", text=name)] * isinstance(select.parent, exp.SetOperation)
        else:
            shown.append(words.inner(node) if len(select.selects) > 1 else words.value(node))
    return [phrase("Shows {values}.", values=shown), *defined] if shown else defined


def _matches(words: Words, select: exp.Select, about: SelectDescription) -> set[int]:
    """Describes the joins, and returns those conditions of WHERE that served as one."""
    joined = joined_sources(select)
    spare = conjuncts(clause(select, "where"))
    if any(join and join.side for _, join in joined):
        spare = []
    matched: set[int] = set()
    for at, (source, join) in enumerate(joined):
        if join is None:
            continue
        earlier = [other for other, _ in joined[:at]]
        conditions = conjuncts(clause(join, "on"))
        if not conditions:
            conditions = [c for c in spare if _links(c, source, earlier)]
            matched.update(map(id, conditions))
        about.assumptions.append(_match(words, join, source, earlier, conditions))
    return matched


def _links(condition: exp.Expr, source: exp.Expr, earlier: list[exp.Expr]) -> bool:
    tables = {column.table for column in equated(condition) or ()}
    return source.alias in tables and any(other.alias in tables for other in earlier)


def _match(
    words: Words, join: exp.Join, source: exp.Expr, earlier: list[exp.Expr], on: list[exp.Expr]
) -> Phrase:
    nested = join.this is not source or source.args.get("joins")
    if (
        nested
        or join.method
        or join.is_semi_or_anti_join
        or not isinstance(source, exp.Table | exp.Subquery)
    ):
        return phrase("Also applies {sql}.", sql=words.names.sql(join).lstrip(", "))
    named = {column.table for condition in on for column in condition.find_all(exp.Column)}
    partners = [other for other in earlier if other.alias in named] or earlier
    left: Value = [words.names.source(other) for other in partners]
    right = words.names.source(source)
    if not on and not join.side:
        return phrase(
            "Every row of {left} is paired with every row of {right}.", left=left, right=right
        )
    link = phrase(
        "Matches {left} with {right} {how}",
        left=left,
        right=right,
        how=_how(words, on, source, partners),
    )
    if join.side == "FULL":
        return phrase("{link}; rows of either without a match are kept.", link=link)
    if join.side:
        kept = left if join.side == "LEFT" else right
        return phrase("{link}; rows of {kept} without a match are kept.", link=link, kept=kept)
    return phrase("{link}; rows without a match are left out.", link=link)


def _how(words: Words, on: list[exp.Expr], source: exp.Expr, partners: list[exp.Expr]) -> Phrase:
    pairs = [pair for c in on if (pair := equated(c)) and _links(c, source, partners)]
    if not on or len(pairs) < len(on) or len(partners) > 1:
        return phrase("where {condition}", condition=all_of(words, on or [exp.true()]))
    keys: list[Value] = []
    for pair in pairs:
        left, right = map(words.names.bare, sorted(pair, key=lambda c: c.table == source.alias))
        keys.append(left if left == right else phrase("{left} = {right}", left=left, right=right))
    return phrase("by {keys}", keys=keys)


def _filters(words: Words, select: exp.Select, about: SelectDescription, matched: set[int]) -> None:
    for node in conjuncts(clause(select, "where")):
        if id(node) not in matched:
            about.filters.append(
                phrase("Only rows where {condition}.", condition=words.value(node))
            )
    for node in conjuncts(clause(select, "having")):
        about.filters.append(phrase("Only groups where {condition}.", condition=words.value(node)))
    for node in conjuncts(clause(select, "qualify")):
        about.filters.append(
            phrase("Of the result, only rows where {condition}.", condition=words.value(node))
        )


def _missing_values(words: Words, select: exp.Select, about: SelectDescription) -> None:
    """Adds what SQL does with missing values that a reader would not expect."""
    averaged, excluded = [], []
    for average in find_all_in_scope(select, exp.Avg):
        if _may_be_missing(words, average.this):
            averaged.append(words.value(average.this))
    for node in conjuncts(clause(select, "where")):
        unlisted = (
            isinstance(node, exp.Not) and isinstance(node.this, exp.In) and node.this.expressions
        )
        value = node.this.this if unlisted else node.this
        if (unlisted or isinstance(node, exp.NEQ)) and _may_be_missing(words, value):
            excluded.append(words.value(value))
    lines = [
        phrase("The average ignores rows where {value} is missing.", value=v) for v in averaged
    ]
    lines += [phrase("Rows where {value} is missing are left out too.", value=v) for v in excluded]
    about.assumptions += [line for at, line in enumerate(lines) if line not in lines[:at]]


def _may_be_missing(words: Words, node: exp.Expr) -> bool:
    stored = isinstance(node, exp.Column) and words.query.column_of(node)
    return bool(stored) and not never_missing(words, node)


def _order(words: Words, query: exp.Query) -> list[Phrase]:
    order, limit, offset = (clause(query, name) for name in ("order", "limit", "offset"))
    lines = [phrase("Sorted by {keys}.", keys=sort_keys(words, order))] if order else []
    if offset:
        lines.append(
            phrase("Rows skipped at the start: {number}.", number=words.value(offset.expression))
        )
    if limit:
        lines.append(_limit(words, limit, ordered=bool(order), skipped=bool(offset)))
    return lines


def row_limit(query: exp.Query) -> int | None:
    """The LIMIT, where it is a plain number of rows."""
    limit = clause(query, "limit")
    count = limit and (clause(limit, "expression") or clause(limit, "count"))
    options = limit and clause(limit, "limit_options")
    if (
        not isinstance(count, exp.Literal)
        or not count.is_int
        or (options and not only(options, "rows"))
    ):
        return None
    return int(count.name)


def _limit(words: Words, limit: exp.Expr, *, ordered: bool, skipped: bool) -> Phrase:
    number = row_limit(limit.parent) if isinstance(limit.parent, exp.Query) else None
    if number is None:
        return phrase("Also applies {sql}.", sql=words.names.sql(limit))
    if not ordered and number == 1:
        return phrase("Keeps one row, and nothing decides which.")
    if not ordered:
        return phrase("Keeps at most {number} rows, and nothing decides which.", number=number)
    if skipped:
        return phrase("Rows kept after those: at most {number}.", number=number)
    if number == 1:
        return phrase("Keeps only the first row.")
    return phrase("Keeps only the first {number} rows.", number=number)
