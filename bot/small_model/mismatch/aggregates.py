"""Compares what the question says to compute with what the query counts, ranks and groups."""

import re
from collections.abc import Iterator

from sqlglot import exp

from bot.small_model import cue_words
from bot.small_model.comparison import Comparison, Mismatch, not_asked, not_followed
from bot.small_model.question import key_stems, numbers_in, share_matched
from bot.small_model.rewrite.counts import groups_of_one
from bot.sql.repair.aggregates import totals
from bot.sql.syntax.navigate import clause


def _is_stored(case: Comparison, pattern: str) -> bool:
    """Whether a column that the query reads holds such a figure already."""
    names = (column.name for _, column in case.read_in([case.query.resolved]))
    return any(re.search(pattern, name, re.IGNORECASE) for name in names)


def _average(case: Comparison) -> Iterator[Mismatch]:
    words = case.cue(cue_words.AVERAGE)
    if words and not case.has(exp.Avg, exp.Div) and not _is_stored(case, "avg|average|mean"):
        yield not_followed(words, "Use AVG.")
    if case.has(exp.Avg) and not case.allows(cue_words.AVERAGE):
        yield not_asked("AVG", "Do not use AVG.")


def _count(case: Comparison) -> Iterator[Mismatch]:
    if not (words := case.cue(cue_words.COUNT)):
        return
    amounts = [place for place in case.read_in([case.query.resolved]) if case.is_amount(place)]
    # "How many seats" may be a column, and "how many people" the population.
    if any(share_matched(key_stems(column.name), case.after(words)) for _, column in amounts):
        return
    if case.has(exp.Count, exp.Sum):
        is_asked = re.match(rf"(?:\w+ ){{0,3}}{words}", case.words)
        if is_asked and case.shows_tables and all(isinstance(o, exp.Column) for o in case.outputs):
            yield not_followed(words, "Select COUNT.")
    elif not any(map(case.is_amount, case.read_in(case.outputs))):
        yield not_followed(words, "Use COUNT.")


def _sum(case: Comparison) -> Iterator[Mismatch]:
    if not (words := case.cue(cue_words.SUM)) or case.has(exp.Sum) or _is_stored(case, "tot"):
        return
    if any(case.is_amount(p) and case.named(p, case.after(words)) for p in case.columns):
        yield not_followed(words, "Use SUM.")


def _extremes(case: Comparison) -> Iterator[Mismatch]:
    ordered = case.has(exp.Order)
    picks = case.has(exp.Max, exp.Min, exp.Window, exp.All) or (ordered and case.has(exp.Limit))
    if not picks:
        sorts = ordered and any(map(case.cue, (cue_words.SORT, cue_words.FROM_TO)))
        if (words := case.cue(cue_words.EXTREME)) and not sorts:
            yield not_followed(words, "Use ORDER BY with LIMIT 1.")
        return
    falling = [bool(node.args.get("desc")) for node in case.nodes if isinstance(node, exp.Ordered)]
    if not case.has(exp.All) and not case.cue(cue_words.FROM_TO):
        if (words := case.cue(cue_words.HIGH)) and not case.has(exp.Max) and not any(falling):
            yield not_followed(words, "Use MAX, or ORDER BY with DESC.")
        if (words := case.cue(cue_words.LOW)) and not case.has(exp.Min) and all(falling):
            yield not_followed(words, "Use MIN, or ORDER BY with ASC.")
    if case.allows(cue_words.MAY_LIMIT):
        return
    if case.has(exp.Max, exp.Min) and not case.cue(cue_words.COMPARES):
        yield not_asked("MAX" if case.has(exp.Max) else "MIN", "Do not use MAX or MIN.")
    said = {*numbers_in(case.words).values(), *map(cue_words.NUMBERS.get, case.words.split())}
    limit = clause(case.query.resolved, "limit")
    if limit and not said & {*numbers_in(limit.sql()).values()}:
        yield not_asked("LIMIT", "Do not use LIMIT.")


def _ranking(case: Comparison) -> Iterator[Mismatch]:
    if (words := case.cue(cue_words.SORT)) and not case.has(exp.Order):
        yield not_followed(words, "Use ORDER BY.")
    if (words := case.cue(cue_words.MOST_OF)) and not case.has(exp.Count, exp.Sum):
        keys = (node for node in case.nodes if isinstance(node, exp.Ordered | exp.Max | exp.Min))
        if not any(case.is_amount(p) and case.mentioned(p[1].name) for p in case.read_in(keys)):
            yield not_followed(words, "Use GROUP BY and ORDER BY COUNT(*).")


def _groups(case: Comparison) -> Iterator[Mismatch]:
    """Finds one figure where there should be one for each group, or the other way round."""
    figures = [output for output in case.outputs if totals(output)]
    if not case.top or not figures or case.has(exp.CTE):
        return
    only_figures = len(figures) == len(case.outputs)
    # A grouped subquery in a filter does not give the result its rows.
    if not any(isinstance(n, exp.Group) and not n.find_ancestor(exp.Where) for n in case.nodes):
        if words := case.cue(cue_words.FOR_EACH):
            yield not_followed(words, "Use GROUP BY.")
        counts = case.has(exp.Count) and not case.has(exp.Distinct, exp.Subquery)
        if counts and (words := case.cue(cue_words.HOW_MANY_DIFFERENT)):
            yield not_followed(words, "Use COUNT(DISTINCT ...).")
    elif clause(case.top, "group") and not clause(case.top, "limit"):
        if only_figures and (words := case.cue(cue_words.EACH)):
            yield not_followed(words, "Select the columns of GROUP BY too.")
        elif only_figures or (
            case.words.startswith("how many") and not case.allows(cue_words.MAY_GROUP)
        ):
            yield not_asked("GROUP BY", "Do not use GROUP BY.")


def _group_keys(case: Comparison) -> Iterator[Mismatch]:
    """Finds a figure "for each" of one thing that is grouped by something else."""
    group, words = case.top and clause(case.top, "group"), case.cue(cue_words.EACH)
    keys = list(case.read_in(group.expressions)) if group and case.shows_tables else []
    said = case.after(f"{words} ") if words and keys else []
    meant = [p for p in case.columns if case.named(p, said)]
    tables = [t for t, _ in case.columns if share_matched(key_stems(t.name), said) == 1]
    names = [name for table, column in keys for name in (table.name, column.name)]
    names += [k.target_table for t, c in keys for k in t.foreign_keys if c.name in k.columns]
    if (meant or tables) and not any(share_matched(key_stems(name), said) for name in names):
        target = tables[0].name if tables else case.sql(meant[0])
        yield not_followed(f"{words} {said[0].text}", f"Group by {target}.")


IN_ANY_LANGUAGE = (groups_of_one,)
IN_ENGLISH = (_average, _count, _sum, _extremes, _ranking, _groups, _group_keys)
