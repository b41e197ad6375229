import pytest

from bot.workflow.meanings import statement
from bot.workflow.proposals import Ambiguity, Reading


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("date", "The dates of orders go by: Ship date"),
        ("status", "Cancelled orders: Ship date"),
        ("measure", "“last month” means: Ship date"),
    ],
)
def test_a_choice_of_column_is_not_worded_as_the_meaning_of_a_word(kind, said):
    reading = Reading(id="r1", label="Ship date", columns=("orders.ship_date",))
    asked = Ambiguity(key="k", term="last month", question="?", readings=(reading,), kind=kind)
    assert str(statement(asked.term, [reading.label], asked)) == said
