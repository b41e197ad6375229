import pytest

from bot.memory.templates import fillings

SQL = "SELECT 1 FROM t WHERE a IN ('Germania', 'IL', 'A', 'The Police')"


@pytest.mark.parametrize(
    ("approved", "asked", "found"),
    [
        (
            "Ordini in Germania il mese scorso",
            "ordini in Francia a marzo?",
            [{"Germania": ("francia",)}],
        ),
        ("Ordini del mese scorso", "Ordini dell'anno scorso", [{}]),
        ("Ordini nel 2025", "Ordini negli ultimi 30 giorni", [{}]),
        ("Ordini del mese scorso", "Ordini prima di marzo", []),
        ("Ordini del mese scorso", "Ordini da marzo", []),
        ("Last month, how many orders?", "In March, how many orders?", [{}]),
        ("Orders to IL last month", "Orders to LA last month", [{"IL": ("la",)}]),
        ("orders to il last month", "orders to la last month", [{"IL": ("la",)}]),
        ("Sales of plan A last month", "Sales of plan last month", []),
        ("Users who signed in last month", "Users who signed last month", []),
        ("Users who signed in last month", "Users who signed in in March", [{}]),
        ("Albums by The Police", "Albums by Police", [{"The Police": ("police",)}]),
        ("Orders last month", "Orders \ue000", []),
    ],
)
def test_only_the_period_and_named_values_may_differ(approved, asked, found):
    assert fillings(approved, SQL, asked) == found
