import pytest

from bot.config.languages import load_language
from bot.phrases import ENGLISH
from bot.results.summary import cell, sentence


@pytest.mark.parametrize(
    ("columns", "rows", "said"),
    [
        (["n"], [], "No rows match."),
        (["orders", "year"], [[12345, 2024]], "orders: 12,345; year: 2024."),
        (
            ["c", "sum"],
            [["IT", 1.5], ["US", 9.256], ["FR", 3]],
            "Of 3 rows, the highest sum is 9.26, for US.",
        ),
        (
            ["c", "n"],
            [["IT", 1], ["US", 1], ["FR", 3]],
            "Of 3 rows, the lowest n is 1, for IT and US.",
        ),
        (
            ["month", "n"],
            [["2024-02", 7], ["2024-01", 5]],
            "n goes from 5 in 2024-01 to 7 in 2024-02.",
        ),
        (
            ["c", "status", "n"],
            [["IT", "paid", 1], ["US", "paid", 2]],
            "Of 2 rows, the highest n is 2, for US paid.",
        ),
        (
            ["year", "net_revenue_last_year"],
            [[2023, None], [2024, 2010], [2025, 1990]],
            "net_revenue_last_year goes from 2,010 in 2024 to 1,990 in 2025.",
        ),
        (
            ["a", "b", "c", "d", "total"],
            [["w", "x", "y", "z", 7]],
            "a: w; b: x; c: y; d: z; total: 7.",
        ),
        (["name", "CustomerId"], [["A", 1], ["B", 2]], "2 rows."),
        (["c", "n"], [["IT", None], ["US", 2]], "Of 2 rows, the highest n is 2, for US."),
    ],
)
def test_the_sentence_says_what_the_rows_show(columns, rows, said):
    assert str(sentence(columns, rows, len(rows), False, ENGLISH)) == said


def test_a_sentence_about_some_of_the_rows_names_no_highest():
    rows = [["IT", 1], ["US", 2]]
    assert str(sentence(["c", "n"], rows, 5000, False, ENGLISH)) == "5,000 rows."
    assert "cut off" in str(sentence(["c", "n"], rows, 5000, True, ENGLISH))


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (None, "NULL"),
        (" ", "(empty)"),
        (0.000123456, "0.0001235"),
        (1e300, "1e+300"),
        (10**400, "10,000,000,…"),
        ("2024-01-01T00:00:00", "2024-01-01"),
        ("x" * 10_000, "x" * 11 + "…"),
        ([1, None], "[1, null]"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_every_value_can_be_shown(value, shown):
    assert cell(value, "value", ENGLISH, 12) == shown


def test_numbers_follow_the_language():
    assert cell(1234.5, "totale", load_language("it")) == "1.234,50"
