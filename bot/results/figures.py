"""Which columns of a result are figures, and which of them the question most likely asks for.

This only orders them. A wrong guess cannot hide a column.
"""

from bot.phrases import Language
from bot.results.summary import is_figure, is_numeric, restated
from bot.sql.output_roles import outputs
from bot.sql.query import Query
from bot.text.tokens import meanings, name_stems, terms
from bot.workflow.document_parts import StoredResult


def described(
    result: StoredResult, query: Query, question: str, language: Language
) -> StoredResult:
    """The result with its `figures` and its `sentence`."""
    figures = _figures(result, query, question)
    return restated(result.model_copy(update={"figures": figures}), language)


def _figures(result: StoredResult, query: Query, question: str) -> tuple[int, ...]:
    facts = outputs(query, len(result.columns))
    found: list[int] = []
    grouped: list[int] = []
    for place, (name, output) in enumerate(zip(result.columns, facts, strict=True)):
        values = [row[place] for row in result.rows]
        if output.role == "aggregate":
            found.append(place)
        elif output.role != "identifier" and is_figure(name, values):
            (grouped if output.role == "group" else found).append(place)
    # A price that is grouped by beside its product is a figure. A rating alone names its row.
    rest = [place for place in range(len(facts)) if place not in (*found, *grouped)]
    if rest and len({repr([row[i] for i in rest]) for row in result.rows}) == len(result.rows):
        found += grouped
    asked = meanings(terms(question))

    def likelihood(place: int) -> tuple[int, ...]:
        words = name_stems(result.columns[place])
        named = sum(word in asked for word in words)
        numeric = is_numeric([row[place] for row in result.rows])
        return 0 < named == len(words), facts[place].sorts, named, place not in grouped, numeric

    return tuple(sorted(found, key=likelihood, reverse=True))
