"""Compares the stored values that a question names with those that the query filters on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from bot.phrases import Phrase, phrase
from bot.sql.catalogue import Table
from bot.sql.checks.analysis.lineage import is_optional, origin, type_of
from bot.sql.checks.analysis.select_blocks import Block, Outline
from bot.sql.checks.analysis.stored_columns import (
    is_column,
    reads_table,
    shown_as,
    table_sources,
    uses,
    with_views,
)
from bot.sql.checks.analysis.value_tests import ValueTest, value_tests
from bot.sql.checks.asked import NamedValue, StoredValue, mentions
from bot.sql.checks.findings import Finding, Fix, Severity
from bot.sql.checks.fixes import fix
from bot.sql.checks.format import column_name, label_of, name_of, quoted, row_count
from bot.sql.checks.probes import Inquiry, count, rows, without_probes
from bot.sql.join_graph import join_path
from bot.text.tokens import STOP_WORDS, name_stems, name_words, plain, stem, terms

_UNITS = {"currency", "ccy", "valuta", "divisa", "unit", "uom"}
_EXAMPLES = re.compile(
    r"(?<!\w)(e\.?g\.?|for example|for instance|such as|(ad|per) es(empio|\.))(?!\w)[^().?;]*", re.I
)


@dataclass(frozen=True)
class Holder:
    """A column that holds what the question names, with each spelling of it there."""

    table: Table
    column: str
    stored: tuple[StoredValue, ...]

    @property
    def values(self) -> set[str]:
        return {plain(one.value) for one in self.stored}


def named_values(outline: Outline) -> Iterator[Inquiry]:
    named = values_asked(outline)
    blocks = with_views(outline) if named else []
    tests = [(block, test) for block in blocks for test in value_tests(block)]
    for value in named:
        if outline.asked.defines(value.words) or mentions(outline.asked.corrections, value.words):
            continue
        holders = _holders(outline, value)
        on_it = [
            (block, test, holder)
            for block, test in tests
            for holder in holders
            if is_column(block, test.column, holder.table, holder.column)
        ]
        if same := [found for found in on_it if found[1].values & found[2].values]:
            yield from map(without_probes, _opposite(outline, value, same))
        elif not _is_used(outline, value, holders, tests):
            if others := [found for found in on_it if _is_unasked(named, *found)]:
                yield without_probes(_other_value(value, *others[0]))
            elif holders and not outline.asked.corrections:
                yield _left_out(outline, value, holders, tests)


def values_asked(outline: Outline) -> list[NamedValue]:
    """The stored values that the question names, and the codes whose labels it names.

    A value that it gives only as an example is not asked for.
    """
    asked = outline.asked
    examples = " ".join(example[0] for example in _EXAMPLES.finditer(asked.question))
    rest = _EXAMPLES.sub(" ", asked.question)
    found = {plain(value.words): value for value in asked.values}
    sources = table_sources(outline) if asked.question else []
    for table in {id(s.table): s.table for s in sources if s.table}.values():
        for column in table.columns:
            for code, label in column.labels:
                if said := re.search(rf"(?<!\w){re.escape(label)}(?!\w)", asked.question, re.I):
                    old = found.get(plain(label)) or NamedValue(said[0], ())
                    stored = StoredValue(table.schema, table.name, column.name, code)
                    found[plain(label)] = NamedValue(old.words, (*old.stored, stored))
    return [
        value
        for words, value in found.items()
        if words and not any(f" {words} " in f" {other} " for other in found.keys() - {words})
        if value.words.isupper() or words not in STOP_WORDS
        if mentions(rest, value.words) or not mentions(examples, value.words)
    ]


def _holders(outline: Outline, value: NamedValue) -> list[Holder]:
    places = dict.fromkeys((one.schema, one.table, one.column) for one in value.stored)
    return [
        Holder(
            table, column, tuple(s for s in value.stored if (s.table, s.column) == (name, column))
        )
        for schema, name, column in places
        if (table := outline.catalogue.find(name, schema)) and table.column(column)
    ]


def _is_name(outline: Outline, value: NamedValue) -> bool:
    """Whether the question writes the words as a name: with a capital, or in quotes."""
    words = re.escape(value.words)
    if re.search(
        rf"\w [A-Z][a-z]+ {words} [A-Z][a-z]|\b{words} \([A-Z]+\)", outline.asked.question
    ):
        return False  # a part of a longer name, or one that is explained by a code
    pattern = rf"[\w,] +(?=[A-ZÀ-Þ]){words}\b|[\"'“«‘]{words}[\"'”»’]"
    return bool(re.search(pattern, outline.asked.question))


def _is_used(
    outline: Outline, value: NamedValue, holders: list[Holder], tests: list[tuple[Block, ValueTest]]
) -> bool:
    """Whether the query has the words in some other way, or they are no value here at all."""
    said = terms(value.words)
    if said and all(term.weak for term in said) and not _is_name(outline, value):
        return True
    spellings = {plain(value.words), *(v for h in holders for v in h.values if not v.isdigit())}
    for block in with_views(outline):
        for node in block.find(exp.Literal, exp.Column, exp.Table):
            text = plain(node.name)
            if node.is_string and any(_is_alike(text, spelling) for spelling in spellings):
                return True
            if not isinstance(node, exp.Literal) and block.outline.query.table_of(node):
                stems = name_stems(node.name)
                if said and all(any(map(term.means, stems)) for term in said):
                    return True
    labels = (_label(block, test, one) for block, test in tests for one in test.constants)
    return any(mentions(label, value.words) for label in labels)


def _is_alike(text: str, spelling: str) -> bool:
    a, b = text.replace(" ", ""), spelling.replace(" ", "")
    return a == b or (min(len(a), len(b)) > 3 and (a in b or b in a)) or mentions(text, spelling)


def _label(block: Block, test: ValueTest, constant: exp.Expr) -> str:
    """What a constant means, if it is a code."""
    found = origin(block, test.column, views=True)
    return (found and found.column and found.column.label_of(constant.name)) or constant.name


def _is_unasked(named: list[NamedValue], block: Block, test: ValueTest, holder: Holder) -> bool:
    """Whether a filter keeps only values that nobody has spoken of."""
    asked = block.outline.asked
    known = {plain(s.value) for value in named for s in value.stored if s.column == holder.column}
    said = " ".join([asked.question, asked.corrections, *(m.instruction for m in asked.meanings)])
    spoken = (mentions(said, _label(block, test, constant)) for constant in test.constants)
    is_plain = test.keeps and test.filters(block) and not test.node.find(exp.Like, exp.ILike)
    return is_plain and not test.values & known and not any(spoken) and not asked.has_negation


def _finding(
    block: Block, message: Phrase, offered: Fix | None, hint: str, severity: Severity = "warning"
) -> Finding:
    return Finding("question_mismatch", severity, message, block.step, offered, hint)


def _opposite(
    outline: Outline, value: NamedValue, same: list[tuple[Block, ValueTest, Holder]]
) -> Iterator[Finding]:
    """Finds a value that is left out where it is asked for, or kept where it is not."""
    (block, test, _), asked = same[0], outline.asked
    compares = any(
        b.find(exp.Not, exp.Is) or isinstance(b.node, exp.Except) for b in outline.blocks
    )
    is_direct = len(same) == 1 and test.filters(block) and block.outline is outline
    if not is_direct or (
        block.parent and block.parent.clause_of(block.node) not in ("from_", "with_")
    ):
        return
    if asked.corrections or (test.keeps and compares):
        return
    if not test.keeps and not asked.has_negation and not _compares_with_rest(outline):
        message = phrase(
            "The question is about “{words}”, but the query leaves that out.", words=value.words
        )
        label = phrase("Keep only “{words}”", words=value.words)
    elif test.keeps and asked.negates(value.words):
        message = phrase(
            "The question leaves out “{words}”, but the query keeps only that.", words=value.words
        )
        label = phrase("Leave out “{words}”", words=value.words)
    else:
        return

    def reversed_test(written: exp.Expr) -> exp.Expr:
        if isinstance(written, exp.EQ | exp.NEQ):
            kind = exp.NEQ if test.keeps else exp.EQ
            return kind(this=written.this, expression=written.expression)
        return (
            written.this if isinstance(written, exp.Not) else exp.Not(this=exp.Paren(this=written))
        )

    offered = fix(block, label, lambda editable: editable.swap(test.node, reversed_test))
    hint = (
        f'The filter on {label_of(block, test.column)} treats "{value.words}" the wrong way round.'
    )
    yield _finding(block, message, offered if test.values <= same[0][2].values else None, hint)


def _compares_with_rest(outline: Outline) -> bool:
    """Whether the question may be about the rows that lack the value, as in "only in Germany"."""
    words = r"only|all|always|than|rest|versus|vs|compar\w+|solo|soltanto|sempre|resto|rispetto"
    return outline.asked.says(words) or any(b.under_exists for b in outline.blocks)


def _condition(block: Block, column: exp.Expr, holder: Holder) -> exp.Expr:
    is_number = type_of(block, column) in ("integer", "fraction")
    values = [
        exp.Literal(this=text, is_string=not (is_number and text.lstrip("-").isdecimal()))
        for text in dict.fromkeys(one.value for one in holder.stored)
    ]
    if len(values) == 1:
        return exp.EQ(this=column.copy(), expression=values[0])
    return exp.In(this=column.copy(), expressions=values)


def _other_value(value: NamedValue, block: Block, test: ValueTest, holder: Holder) -> Finding:
    message = phrase(
        "The question is about “{words}”, but the query keeps the rows where {name} is {values}.",
        words=value.words,
        name=name_of(block, test.column),
        values=[quoted(_label(block, test, constant)) for constant in test.constants[:5]],
    )
    offered = None
    if all(one.may_write for one in holder.stored):
        label = phrase("Use {value}", value=phrase("“{text}”", text=value.words))
        wanted = _condition(block, test.column, holder)
        offered = fix(block, label, lambda editable: editable.swap(test.node, lambda _: wanted))
    name = label_of(block, test.column)
    hint = f'The question names "{value.words}", but the filter on {name} keeps something else.'
    return _finding(block, message, offered, hint)


def _left_out(
    outline: Outline, value: NamedValue, holders: list[Holder], tests: list[tuple[Block, ValueTest]]
) -> Inquiry:
    """Finds a value that the query does not use at all."""
    asked = outline.asked
    is_name = _is_name(outline, value) and not mentions(asked.notes, value.words)
    if any(_is_settled(outline, holder) for holder in holders):
        return None
    hint = f'The question names "{value.words}", but the query does not filter on it.'
    for holder in holders:
        readers = [
            (source.block, column)
            for block in outline.blocks
            for source in block.sources.values()
            if not is_optional(source) and (column := shown_as(source, holder.table, holder.column))
        ]
        if readers and (is_name or _qualifies(outline, value, holder.table)):
            return (yield from _unfiltered(value, holder, readers, hint))
    if not is_name or not any(_is_related(outline, holder, tests) for holder in holders):
        return None
    message = phrase(
        "The question names “{words}”, but the query does not look at {name}.",
        words=value.words,
        name=column_name(holders[0].table, holders[0].column),
    )
    return _finding(outline.final, message, None, hint)


def _is_settled(outline: Outline, holder: Holder) -> bool:
    """Whether the query uses the column otherwise, or the value only names a unit."""
    is_unit = _UNITS.intersection(name_words(holder.column))
    keys = (holder.table.primary_key, *(key.columns for key in holder.table.foreign_keys))
    is_key = any(holder.column in key for key in keys)
    used = uses(outline, holder.table, holder.column)
    return bool(is_unit) or any(not is_key or b.clause_of(c) != "joins" for b, c in used)


def _qualifies(outline: Outline, value: NamedValue, table: Table) -> bool:
    """Whether the words stand beside the table's name, as in "cancelled orders"."""
    words = " ".join(map(stem, plain(value.words).split()))
    said = " ".join(map(stem, outline.asked.words.split()))
    subject = name_stems(table.name)[-1:]
    names = [
        stem(plain(t.text)) for t in terms(outline.asked.question) if any(map(t.means, subject))
    ]
    return any(f" {a} {b} " in f" {said} " for n in names for a, b in ((words, n), (n, words)))


def _is_related(outline: Outline, holder: Holder, tests: list[tuple[Block, ValueTest]]) -> bool:
    """Whether the query could reach an unread table, and has no filter that may stand for it."""
    own = {*name_stems(holder.column), *name_stems(holder.table.name), "id", "cod", "key"}
    if reads_table(outline, holder.table) or any(
        own.intersection(name_stems(test.column.name))
        or any(re.fullmatch("[A-Z]{2,4}", constant.name) for constant in test.constants)
        for _, test in tests
        if test.keeps
    ):
        return False
    tables = (source.table for source in table_sources(outline) if source.table)
    paths = (join_path(outline.catalogue, table, holder.table) for table in tables)
    return any(path and all(hop.to_one for hop in path) for path in paths)


def _unfiltered(
    value: NamedValue, holder: Holder, readers: list[tuple[Block, exp.Column]], hint: str
) -> Inquiry:
    negated = readers[0][0].outline.asked.negates(value.words)
    unwanted = 0
    for block, column in readers:
        test = block.sql(_condition(block, column, holder))
        if not (
            unwanted := (
                yield from count(block, rows(block, also=[test if negated else f"NOT ({test})"]))
            )
        ):
            return None
    block, column = readers[0]
    message = phrase(
        "The question names “{words}”, but the query has no filter on {name}. That lets in {rows} "
        "too many.",
        words=value.words,
        name=name_of(block, column),
        rows=row_count(unwanted),
    )
    asked, offered = block.outline.asked, None
    is_only = sum(any(s.column == holder.column for s in v.stored) for v in asked.values) < 2
    is_plain = (
        is_only and not asked.has_negation and not asked.says(r"share|percent\w*|quota|ratio")
    )
    if is_plain and all(one.may_write for one in holder.stored):
        label, wanted = (
            phrase("Keep only “{words}”", words=value.words),
            _condition(block, column, holder),
        )
        offered = fix(block, label, lambda editable: editable.require(block, wanted))
    return _finding(block, message, offered, hint)
