import pytest

from bot.review.title import session_name
from bot.workflow.proposals import Inherited, Opening


def name_of(question, earlier=None):
    inherited = earlier and Inherited(session="s", question=earlier, meanings=(), sql="")
    return session_name(Opening(question=question, route="full", inherited=inherited), 80)


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("How many customers are in each segment?", "Customers in each segment"),
        ("What was our revenue last year?", "Revenue last year"),
        ("How many orders did we get per country? Top ten only.", "Orders per country"),
        ("Hi, can you show me the orders that were not shipped", "Orders that were not shipped"),
        ("Which 5 products sold the most units?", "Which 5 products sold the most units"),
        ("How much did we spend on ads?", "How much did we spend on ads"),
        ("How many parcels did we send in May?", "How many parcels did we send in May"),
        ("Listings by iOS sellers", "Listings by iOS sellers"),
        ("Quanti ordini abbiamo avuto nel 2025?", "Ordini nel 2025"),
        ("Qual è stato il fatturato dell'anno scorso?", "Fatturato dell'anno scorso"),
        (
            "What is the average value of the orders that new customers placed"
            " on a phone in March 2026?",
            "Average value of the orders that new customers placed… March 2026",
        ),
        ("?", "?"),
        ("東京の売上" * 30, "東京の売上" * 16),
    ],
)
def test_a_name_reads_as_a_name(question, name):
    assert name_of(question) == name


def test_a_follow_up_that_cannot_stand_alone_builds_on_the_earlier_name():
    earlier = "What was our revenue last year?"
    assert name_of("now by month", earlier) == "Revenue last year, by month"
    assert name_of("Only Germany", earlier) == "Revenue last year, only Germany"
    assert name_of("How many refunds were there?", earlier) == "Refunds"
