from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.config.languages import load_language
from bot.phrases import ENGLISH
from bot.results.cells import Cells
from bot.results.guessed import display_of
from bot.workflow.document_parts import ColumnDisplay, TablePart


def written(values, name="value", language=ENGLISH, **unit):
    rows = tuple((value,) for value in values)
    display = (ColumnDisplay(heading=name, kind="figure", **unit),) if unit else ()
    cells = Cells(
        display_of(TablePart(columns=(name,), rows=rows, display=display)), rows, language
    )
    return [cells.cell(row, 0, 40) for row in rows]


@pytest.mark.parametrize(
    ("name", "values", "shown"),
    [
        ("total", [1200, 3.456, None], ["1,200.00", "3.46", "–"]),
        ("total", [0.1 + 0.2, 0.3], ["0.3", "0.3"]),
        ("total", [1.001, 1.002], ["1.001", "1.002"]),
        ("total", [50.5, 0.0004, -0.0], ["50.5000", "0.0004", "0.0000"]),
        ("total", [1e300, 1.5e-20], ["1e+300", "1.5e-20"]),
        ("total", ["12345678901234567890.123"], ["12,345,678,901,234,567,890.12"]),
        ("year", [2024, 2025.0], ["2024", "2025"]),
        ("CustomerId", [12345], ["12345"]),
        ("zip", ["01234", " ", None], ["01234", "(empty)", "(none)"]),
        ("month", ["2024-01-01T00:00:00", "2024-02-01T00:00:00"], ["Jan 2024", "Feb 2024"]),
        ("month", ["2024-01-01", "2024-01-15"], ["1 Jan 2024", "15 Jan 2024"]),
        ("quarter", ["2025-Q1"], ["Q1 2025"]),
        ("season", ["2010-11", "2011-12"], ["2010-11", "2011-12"]),
        (
            "at",
            ["2024-01-01 00:00:00", "2024-01-01T09:30:00"],
            ["1 Jan 2024, 00:00", "1 Jan 2024, 09:30"],
        ),
        ("at", ["2024-01-01T09:30:05+01:00"], ["1 Jan 2024, 09:30:05 UTC+01:00"]),
        ("day", ["2024-02-30"], ["2024-02-30"]),
        ("text", ["x" * 10_000, [1, None]], ["x" * 39 + "…", "[1, null]"]),
    ],
)
def test_a_column_has_one_format(name, values, shown):
    assert written(values, name) == shown


def test_units_follow_the_language():
    italian = load_language("it")
    assert written([1234.5], language=italian, currency="EUR") == ["1.234,50\xa0€"]
    assert written([0.1534], language=italian, share="ratio") == ["15,34%"]
    assert written([-1234.5], currency="CHF") == ["-CHF\xa01,234.50"]
    assert written([99.9712, 12.3456], share="percent") == ["99.97%", "12.35%"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.tuples(st.integers(-(10**11), 10**11), st.integers(-16, 2)), max_size=6),
    st.sampled_from(
        [{"currency": "EUR"}, {"share": "ratio"}, {"share": "percent"}, {"unit": "kg"}]
    ),
)
def test_different_values_never_look_equal_or_like_zero(parts, unit):
    values = {0.0, *(float(Decimal(digits).scaleb(power)) for digits, power in parts)}
    assert len(set(written(values, **unit))) == len(values)
