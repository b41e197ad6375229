"""Names the parameters of an approved query, which its datamart gets as dbt variables."""

from datetime import date

from bot.catalogue.privacy.gateway import Gateway
from bot.datamart.names import free_name, slug
from bot.memory.date_literals import calendar_of
from bot.memory.period_parameter import with_period
from bot.memory.templates import named_values, periods_in
from bot.memory.value_parameter import compared_column, is_plain_word
from bot.sql.query import Query

_ENDS = {">=": "from", ">": "after", "<": "before", "<=": "through"}
_LONGEST = 30


def parameter_names(query: Query, question: str, then: date, gateway: Gateway) -> dict[str, str]:
    """A name for each literal that is a parameter, by its text. The query is for the day `then`."""
    dialect, wanted = query.catalogue.dialect, dict[str, str]()
    for value in named_values(question, query.text):
        place = compared_column(query, value, question)
        if place and not (gateway.is_personal(*place) or is_plain_word(value, question)):
            wanted[value] = slug(place[1].name, "value", _LONGEST)
    named = periods_in(question, then)
    if len(named) == 1 and with_period(query.text, dialect, question, named[0], named[0]):
        for literal in calendar_of(query.text, dialect).literals:
            wanted[literal.token.text] = _ENDS.get(literal.role, "period")
    names: dict[str, str] = {}
    for text, name in wanted.items():
        names[text] = free_name(name, set(names.values()))
    return names
