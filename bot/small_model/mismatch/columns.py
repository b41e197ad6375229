"""Compares the columns that a question lists with those that a query shows."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from bot.catalogue.profiles import is_key
from bot.clarify.measured_entity import is_money
from bot.small_model import cue_words
from bot.small_model.comparison import Comparison
from bot.small_model.question import Place, key_stems, matches_stem, share_matched
from bot.sql.repair.aggregates import totals
from bot.text import vocabulary
from bot.text.tokens import Term, plain, stems

LABELS = stems(vocabulary.LABELS)
_VAGUE = LABELS | stems("id code type")


def missing_outputs(case: Comparison) -> Iterator[tuple[Sequence[Term], list[Place]]]:
    """Yields the words of each listed item that is not shown, with the columns that fit best."""
    shown = list(case.read_in(case.outputs))
    for item in case.wanted if case.shows_tables else ():
        is_figure = any(cue_words.MAY_COUNT.fullmatch(plain(term.text)) for term in item)
        if (is_figure and any(map(totals, case.outputs))) or not (fitting := _fitting(case, item)):
            continue
        # Any spelling of a key will do for "id".
        has_key = is_key(*fitting[0]) and any(
            is_key(*p) and case.mentioned(p[0].name) for p in shown
        )
        if not has_key and all(
            words_in_name(place, item) < words_in_name(fitting[0], item) for place in shown
        ):
            yield item, fitting


def unasked_outputs(case: Comparison) -> Iterator[int]:
    """Yields the positions of outputs that are not in the question's list, if it has one."""
    if not case.wanted or case.query.tree.is_star or not case.shows_tables:
        return
    surplus = len(case.outputs) > len(case.wanted) and _is_all_listed(case)
    for position, output in enumerate(case.outputs):
        if isinstance(output, exp.AggFunc):
            if _is_unasked_figure(case, output, surplus):
                yield position
        elif isinstance(output, exp.Column) and _is_unasked_column(case, output, surplus):
            yield position


def _is_unasked_figure(case: Comparison, call: exp.Expr, surplus: bool) -> bool:
    listed = [term for item in case.wanted for term in item]
    if any(map(is_money, listed)) or case.allows(cue_words.BY_GROUP):
        return False
    if isinstance(call, exp.Count) and not case.allows(cue_words.MAY_COUNT):
        return True
    is_wanted = any(_is_wanted(case, place) for place in case.read_in([call]))
    if isinstance(call, exp.Sum) and not (is_wanted or case.allows(cue_words.MAY_SUM)):
        return len(case.outputs) > 1
    return surplus and not is_wanted and not any(term.weak for term in listed)


def _is_unasked_column(case: Comparison, output: exp.Column, surplus: bool) -> bool:
    place = next(case.read_in([output]), None)
    is_group = any(isinstance(n, exp.Group) and output in n.expressions for n in case.nodes)
    if not place or _is_wanted(case, place) or len(case.outputs) == 1:
        return False
    if is_group and any(map(totals, case.outputs)):
        return False
    is_label = key_stems(place[1].name) & LABELS or (
        is_key(*place) and case.mentioned(place[0].name)
    )
    # Bare numbers say nothing without whose they are, or when.
    others = (p for p in case.read_in(case.outputs) if p != place)
    if (is_label or case.snapshot.profile(*place).kind == "date") and all(
        map(case.is_amount, others)
    ):
        return False
    is_order = any(isinstance(n, exp.Ordered) and n.this.name == output.name for n in case.nodes)
    is_spare = len(case.outputs) > len(case.wanted) or any(missing_outputs(case))
    is_explained = is_label or is_group or is_order or case.mentioned(place[1].name)
    return surplus or (is_spare and not is_explained)


def words_in_name(place: Place, item: Sequence[Term]) -> int:
    """How many of the words a column's name holds. Its table's name may add one."""
    own = [
        term for term in item if any(matches_stem(term, word) for word in key_stems(place[1].name))
    ]
    rest = [term for term in item if term not in own]
    return len(own) + bool(own and share_matched(key_stems(place[0].name), rest))


def _fitting(case: Comparison, item: Sequence[Term]) -> list[Place]:
    """The columns that the item's last word names, if no table is named by it instead."""

    def fit(place: Place) -> tuple[int, float]:
        said = (share_matched(key_stems(part.name), case.terms) for part in place)
        return words_in_name(place, item), sum(said) + (place[0] in case.tables)

    def ends_in_noun(name: str) -> bool:
        return any(matches_stem(item[-1], word) for word in key_stems(name))

    if any(
        share_matched(key_stems(t.name), item) == 1 and ends_in_noun(t.name)
        for t, _ in case.columns
    ):
        return []
    places = [
        (table, column)
        for table, column in case.columns
        if case.named((table, column), item) and ends_in_noun(column.name)
        if table in case.tables
        or case.mentioned(table.name)
        or not key_stems(column.name) - key_stems(table.name) <= _VAGUE
    ]
    best = max(map(fit, places), default=None)
    return [place for place in places if fit(place) == best]


def _is_wanted(case: Comparison, place: Place) -> bool:
    words = key_stems(place[1].name)
    return any(share_matched(words, item[-1:]) or case.named(place, item) for item in case.wanted)


def _is_all_listed(case: Comparison) -> bool:
    """Whether every listed item is shown, and the rest of the question asks for no more."""
    rest = plain(cue_words.WHICH.sub(" ", cue_words.ASKING.sub(" ", case.question.text)))
    shown = list(case.read_in(case.outputs))
    return not cue_words.ADDS_MORE.search(rest) and all(
        any(case.named(place, item) for place in shown) for item in case.wanted
    )
