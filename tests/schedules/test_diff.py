import pytest

from bot.errors import InputError
from bot.phrases import ENGLISH, Language
from bot.schedules.conditions import read_condition
from bot.schedules.diff import changes, same_rows
from bot.workflow.document_parts import StoredResult

ITALIAN = Language("it")


def result(*rows, columns=("genre", "Total"), total=None):
    texts = dict.fromkeys(("sentence", "reach", "ran_at", "approved_by", "approved_at"), "")
    counts = {"total": total or len(rows), "truncated": bool(total), "csv_truncated": False}
    return StoredResult(columns=columns, rows=rows, **counts, **texts)


def told(before, after):
    return [str(line) for line in changes(before, after, ENGLISH)]


def test_changes_name_the_largest_moves_and_the_rows_that_came_and_went():
    before = result(("A", 1000), ("B", 10), ("C", 0), ("D", None), ("E", 1))
    after = result(("B", 5), ("A", 1250.5), ("C", 3), ("D", 1), ("F", 1), ("G", 2))
    assert told(before, after) == [
        "Rows: from 5 to 6",
        "A · Total: from 1,000.0 to 1,250.5 (+250.5, +25.1%)",
        "B · Total: from 10 to 5 (-5, -50%)",
        "C · Total: from 0 to 3 (+3)",
        "D · Total: from no value to 1",
        "New: F and G",
        "No longer there: E",
    ]


def test_other_shapes_of_change():
    one = ("n",)
    assert told(result((4,), columns=one), result((5,), columns=one)) == [
        "N: from 4 to 5 (+1, +25%)"
    ]
    [line] = told(result(("A", 1), ("A", 2)), result(("A", 1), ("A", 3)))
    assert line == "Rows that are new or different: 1. Rows that no longer appear: 1."
    assert "too many rows" in told(result(("A", 1), total=9), result(("A", 2), total=9))[0]


def test_neither_order_nor_rounding_noise_is_a_change():
    assert same_rows(result(("A", 0.1 + 0.2), ("B", 2)), result(("B", 2.0), ("A", 0.3)))
    assert not same_rows(result(("A", 1_000_000_000.01)), result(("A", 1_000_000_000.02)))


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        *((text, True) for text in ("", "ROWS", "total > 29", '"Total">=30', "total=0.1")),
        *((text, False) for text in ("empty", "changed", "total > 30", "total < -1")),
    ],
)
def test_conditions(text, holds):
    found = result(("A", 30), ("B", None), ("C", 0.1))
    assert read_condition(text, found, ENGLISH).holds(found, changed=False) is holds


def test_a_condition_is_not_called_false_on_part_of_the_rows():
    found = result(("A", 1), total=20_000)
    assert read_condition("total > 5", found, ENGLISH).holds(found, changed=False) is None


@pytest.mark.parametrize(
    ("text", "language", "cause"),
    [
        ("big", ENGLISH, "not a condition"),
        ("sum > 1", ENGLISH, "It has genre and Total"),
        ("genre > 1", ENGLISH, "does not hold numbers"),
        *((f"total > {n}", ENGLISH, "like 1500 or 0.25") for n in ("1,000", "5%", "nan")),
        ("total > 1.000", ITALIAN, "thousands separators"),
    ],
)
def test_doubtful_conditions_are_refused(text, language, cause):
    with pytest.raises(InputError, match=cause):
        read_condition(text, result(("A", 1)), language)
