"""Finds a query that keeps other rows than an agreed filter or value says."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from sqlglot import exp

from bot.phrases import Phrase, phrase
from bot.sql.checks.analysis.agreed_sql import AgreedSql
from bot.sql.checks.analysis.expressions import negated, parent_of
from bot.sql.checks.analysis.lineage import is_optional
from bot.sql.checks.analysis.row_identity import column_of
from bot.sql.checks.analysis.select_blocks import Block, BlockSource, Outline
from bot.sql.checks.analysis.stored_columns import (
    is_column,
    is_tested,
    own_filters,
    reads_table,
    uses,
    with_views,
)
from bot.sql.checks.analysis.value_tests import ValueTest, value_test, value_tests
from bot.sql.checks.asked import Agreed, mentions
from bot.sql.checks.findings import Finding, Fix
from bot.sql.checks.fixes import EditableQuery, NoFix, both, fix
from bot.sql.checks.format import column_name, row_count, shortened
from bot.sql.checks.probes import Inquiry, Probe, Probing, count, exists, rows
from bot.sql.checks.rules.question_mismatch_values import values_asked
from bot.sql.dialects.quoting import table_name
from bot.sql.join_graph import join_path
from bot.sql.syntax.navigate import conjuncts
from bot.sql.syntax.parse import parse
from bot.text.tokens import plain

FOLLOW = phrase("Follow what was agreed")
COMPARED_ROWS = 500
MOST_HOPS = 2


@dataclass(frozen=True)
class Reader:
    """A place where the query reads rows that the meaning is about."""

    source: BlockSource
    kept: exp.Expr
    """Holds for the rows that count."""
    unwanted: exp.Expr
    """Holds for those that surely do not."""


def ignored(block: Block, agreed: Agreed, how: Phrase, offered: Fix | None = None) -> Finding:
    message = phrase("“{meaning}” was agreed, but {how}.", meaning=shortened(agreed.label), how=how)
    hint = f"It ignores this: {agreed.instruction}"
    return Finding("meaning_ignored", "warning", message, block.step, offered, hint)


def agreed_rows(outline: Outline, agreed: Agreed, sql: AgreedSql) -> Inquiry:
    if agreed.kind == "all_rows":
        finding = yield from _filtered(outline, agreed, sql)
    elif agreed.kind == "value":
        finding = yield from _value(outline, agreed, sql)
    else:
        finding = yield from _unfiltered(outline, agreed, sql)
    is_overruled = finding and _is_overruled(outline, agreed, sql)
    return replace(finding, severity="note") if finding and is_overruled else finding


def _is_overruled(outline: Outline, agreed: Agreed, sql: AgreedSql) -> bool:
    """Whether a correction, or the question itself, asks for what a standing meaning rules out."""
    asked = outline.asked
    words = [node.name for node in sql.node.find_all(exp.Column, exp.Literal) if len(node.name) > 2]
    if any(mentions(asked.corrections, word) for word in words):
        return True
    named = _named(outline, sql) if agreed.kind != "value" and not agreed.is_own else []
    return any(agreed.kind == "all_rows" or not asked.negates(words) for words in named)


def _named(outline: Outline, sql: AgreedSql) -> list[str]:
    """The question's words for values of the meaning's columns."""
    own = {(table.name, name) for table, name in sql.columns}
    named = values_asked(outline)
    return [value.words for value in named if any((s.table, s.column) in own for s in value.stored)]


def _readers(outline: Outline, sql: AgreedSql) -> Iterator[Reader]:
    """The tables and views that show the columns; inside a view that does not, its own sources."""
    for source in (s for block in outline.blocks for s in block.sources.values() if s.table):
        if kept := sql.placed(source):
            yield Reader(source, kept, exp.Not(this=exp.Paren(this=kept.copy())))
        elif source.inner:
            yield from _readers(source.inner.outline, sql)


def _belonging(outline: Outline, sql: AgreedSql) -> Iterator[Reader]:
    """The sources whose rows belong to the meaning's table, as lines do to an order."""
    table, catalogue = sql.columns[0][0], outline.catalogue
    if reads_table(outline, table) or any(other is not table for other, _ in sql.columns):
        return
    for source in (s for block in outline.blocks for s in block.sources.values()):
        path = join_path(catalogue, source.table, table) if source.table else None
        if (
            not path
            or len(path) > MOST_HOPS
            or not all(h.to_one and len(h.pairs) == 1 for h in path)
        ):
            continue
        block, condition = source.block, f"NOT ({source.block.sql(sql.node)})"
        for hop in reversed(path):
            own, key = (block.sql(block.dialect.identifier(name)) for name in hop.pairs[0])
            right = table_name(hop.right, catalogue)
            near = f"{table_name(hop.left, catalogue)}.{own}"
            near = block.sql(column_of(source, hop.pairs[0][0])) if hop is path[0] else near
            condition = (
                f"EXISTS (SELECT 1 FROM {right} WHERE {right}.{key} = {near} AND {condition})"
            )
        unwanted = parse(f"SELECT {condition}", block.dialect.name).expressions[0]
        yield Reader(source, exp.Not(this=unwanted.copy()), unwanted)


def _tests(outline: Outline, sql: AgreedSql) -> list[tuple[Block, ValueTest]]:
    return [
        (block, test)
        for block in with_views(outline)
        for test in value_tests(block)
        if is_column(block, test.column, *sql.columns[0])
    ]


def _as_test(condition: exp.Expr) -> ValueTest | None:
    """A condition as a list of values that it keeps or leaves out, whatever it says of NULL."""
    condition = condition.unnest()
    if isinstance(condition, exp.Or) and isinstance(condition.right.unnest(), exp.Is):
        condition = condition.left.unnest()
    while isinstance(condition, exp.Not):
        condition = condition.this.unnest()
    return value_test(condition)


def _is_applied(reader: Reader) -> bool:
    """Whether the block has the condition in so many words, or a narrower list of values."""
    written = [*reader.source.block.filters, *reader.source.conditions]
    if all(part in written for part in conjuncts(reader.kept)):
        return True
    wanted = _as_test(reader.kept)
    for test in filter(None, map(_as_test, written)) if wanted else ():
        if wanted and test.column == wanted.column and test.side == wanted.side:
            a, b = ({constant.name for constant in one.constants} for one in (test, wanted))
            if (
                (a <= b if wanted.keeps else not a & b)
                if test.keeps
                else not wanted.keeps and a >= b
            ):
                return True
    return False


def _lists_exclusions(block: Block) -> bool:
    """Whether a block is the list of a NOT IN, a NOT EXISTS or an EXCEPT."""
    node = block.node
    while isinstance(node.parent, exp.Subquery | exp.Paren):
        node = node.parent
    parent = parent_of(node)
    is_subtracted = isinstance(parent, exp.Except) and node.arg_key == "expression"
    return is_subtracted or (isinstance(parent, exp.In | exp.Exists) and negated(parent))


def _unfiltered(outline: Outline, agreed: Agreed, sql: AgreedSql) -> Inquiry:
    """Finds rows that the meaning leaves out and that change the result."""
    readers = list(_readers(outline, sql)) or list(_belonging(outline, sql))
    used = [use for column in sql.columns for use in uses(outline, *column)]
    if any(_lists_exclusions(block) for block, _ in used):
        return None
    open_readers = [reader for reader in readers if not _is_applied(reader)]
    by_text = not outline.may_probe and readers and open_readers == readers
    if by_text and (
        plain_fault := _plainly_ignored(outline, agreed, sql, readers[0], is_used=bool(used))
    ):
        return plain_fault
    counts = []
    for reader in open_readers:
        block = reader.source.block
        counts.append((yield from count(block, rows(block, also=[block.sql(reader.unwanted)]))))
    wrong = [(reader, n) for reader, n in zip(open_readers, counts, strict=True) if n]
    if not wrong:
        return None
    (reader, number), block = wrong[0], wrong[0][0].source.block
    opposite = [part for c in block.columns(reader.kept)[:1] for part in own_filters(block, c)]
    if opposite and (yield from exists(block, rows(block, also=[block.sql(reader.kept)]))):
        opposite = []
    offered = _applied(reader, opposite)
    if offered and not (yield from _changes_result(outline, offered)):
        return None
    how = (
        phrase("the query keeps only what that leaves out: {rows}", rows=row_count(number))
        if opposite
        else phrase("the query takes in {rows} that should be left out", rows=row_count(number))
    )
    shown = [(b, c) for b, c in used if b.clause_of(c) in ("expressions", "group")]
    finding = ignored(block, agreed, how, None if shown else offered)
    # One part may rightly need the other rows, and a breakdown shows them apart.
    is_apart = any(
        not is_tested(c) or len(b.aggregates) > 1 or (b.groups and c in b.groups) for b, c in shown
    )
    is_doubtful = len(wrong) < len(readers) or is_apart or (used and not offered and not opposite)
    return replace(finding, severity="note") if is_doubtful else finding


def _plainly_ignored(
    outline: Outline, agreed: Agreed, sql: AgreedSql, reader: Reader, *, is_used: bool
) -> Finding | None:
    """What the SQL alone shows, for where no data may be read."""
    block, wanted = reader.source.block, _as_test(reader.kept)
    if not is_used:
        names = list(dict.fromkeys(sql.columns[:1]))
        how = phrase("the query does not use {names}", names=[column_name(*c) for c in names])
        return ignored(block, agreed, how, _applied(reader, []))
    for home, test in _tests(outline, sql) if wanted else ():
        if wanted and home is block and test.filters(block):
            shared = bool(test.values & wanted.values)
            if shared != wanted.keeps if test.keeps else wanted.keeps and shared:
                how = phrase("the query keeps other rows")
                return ignored(block, agreed, how, _applied(reader, [test.node]))
    return None


def _applied(reader: Reader, replaced: list[exp.Expr]) -> Fix | None:
    source, block = reader.source, reader.source.block

    def edit(editable: EditableQuery) -> None:
        for part in replaced:
            editable.take(part)
        if not is_optional(source):
            editable.require(block, reader.kept.copy())
            return
        join = editable[source.join] if source.join and source.side == "LEFT" else None
        if join is None or not join.args.get("on"):
            raise NoFix
        join.set("on", both(join.args["on"], reader.kept.copy()))

    return fix(block, FOLLOW, edit)


def _changes_result(outline: Outline, offered: Fix) -> Probing[bool]:
    """Whether the fix gives other rows. A later step may leave the unwanted ones out anyway."""
    results = []
    for sql in outline.query.text, offered.sql:
        answer = yield Probe(sql, COMPARED_ROWS)
        results.append(sorted(str(list(map(_rounded, row))) for row in answer))
    return results[0] != results[1]


def _rounded(value: object) -> object:
    return f"{float(value):.11g}" if isinstance(value, int | float | Decimal) else value


def _value(outline: Outline, agreed: Agreed, sql: AgreedSql) -> Inquiry:
    """Finds a term that the query takes for other values, or for another column's."""
    asked, wanted, tests = outline.asked, _as_test(sql.node), _tests(outline, sql)
    texts = {plain(n.name) for b in outline.blocks for n in b.find(exp.Literal) if n.is_string}
    is_elsewhere = bool(wanted and not tests and wanted.values & texts)
    if not (agreed.is_own or asked.names(agreed.term) or is_elsewhere):
        return None
    is_negated = asked.negates(agreed.term)
    same = [t for _, t in tests if wanted and (t.keeps == wanted.keeps) != is_negated]
    in_filters = all(test.filters(block) for block, test in tests)
    listed = (
        same if (in_filters and not asked.has_negation) or is_negated else [t for _, t in tests]
    )
    if wanted and wanted.values <= {value for test in listed for value in test.values}:
        return None
    if is_negated:
        sql = replace(sql, node=exp.Not(this=exp.Paren(this=sql.node.copy())))
    elif tests and outline.may_probe:
        return (yield from _lost_values(outline, agreed, sql, tests))
    elif not tests and any(uses(outline, *sql.columns[0])):
        return None
    if is_elsewhere and not any(_readers(outline, sql)):
        how = phrase("the query does not use {names}", names=column_name(*sql.columns[0]))
        return ignored(outline.final, agreed, how)
    finding = yield from _unfiltered(outline, agreed, sql)
    return replace(finding, fix=None) if finding and is_elsewhere else finding


def _lost_values(
    outline: Outline, agreed: Agreed, sql: AgreedSql, tests: list[tuple[Block, ValueTest]]
) -> Inquiry:
    block, test = tests[0]
    source = block.sources.get(test.column.table)
    meant = sql.placed(source) if source else None
    if meant is None or any(other is not block for other, _ in tests):
        return None
    written = [one.node for _, one in tests]
    passes = " OR ".join(f"({block.sql(node)})" for node in written)
    others = [part for part in block.filters if test.column not in block.columns(part)]
    missed = [block.sql(meant), f"NOT ({passes})"]
    if not (lost := (yield from count(block, rows(block, where=others, also=missed)))):
        return None
    how = phrase("the query leaves out {rows} that should count", rows=row_count(lost))
    offered = fix(block, FOLLOW, lambda editable: editable.swap(test.node, lambda _: meant))
    is_only = len(tests) == 1 and len(_named(outline, sql)) < 2
    return ignored(block, agreed, how, offered if is_only else None)


def _filtered(outline: Outline, agreed: Agreed, sql: AgreedSql) -> Inquiry:
    """Finds a filter on a column whose every row was agreed to count."""
    for block, column in uses(outline, *sql.columns[0]):
        if not (own := own_filters(block, column)):
            continue
        how = phrase("the query filters on {name}", name=column_name(*sql.columns[0]))
        if outline.may_probe:
            others = [part for part in block.filters if not any(part is one for one in own)]
            passes = " AND ".join(f"({block.sql(part)})" for part in own)
            failing = [f"CASE WHEN {passes} THEN 1 END IS NULL"]
            if not (lost := (yield from count(block, rows(block, where=others, also=failing)))):
                continue
            how = phrase("the query leaves out {rows} that should count", rows=row_count(lost))
        return ignored(block, agreed, how, _without(block, own))
    return None


def _without(block: Block, filters: list[exp.Expr]) -> Fix | None:
    return fix(block, FOLLOW, lambda editable: [editable.take(part) for part in filters])
