import warnings

import pytest

from bot.phrases import ENGLISH
from bot.results.chart_data import chart_for
from bot.slack.render import chart_fonts
from bot.slack.render.charts import picture
from bot.workflow.document_parts import StoredResult

GRID = "FROM RANGE({}) AS x(a), RANGE({}) AS y(b)"
MONTHS = "MAKE_DATE(2025, a + 1, 1) AS month"


def chart(shop, sql, **labels):
    answer = shop.answer(sql, **labels)
    rows = answer.table.model_dump(include={"columns", "rows", "total", "display"})
    unused = dict.fromkeys(("sentence", "reach", "ran_at", "approved_by", "approved_at"), "")
    whole = {"truncated": False, "csv_truncated": False}
    result = StoredResult(**rows, **unused, **whole, figures=answer.figures, scope=answer.scope)
    return chart_for(result, ENGLISH)


def test_the_title_has_the_figure_the_dimension_and_the_period(shop):
    drawn = chart(
        shop,
        "SELECT country, SUM(net_revenue) AS net_revenue FROM orders"
        " WHERE YEAR(order_date) = 2025 GROUP BY 1 ORDER BY 2 DESC",
    )
    assert (drawn.title, drawn.labels[0]) == ("Net revenue by country in 2025", "Germany")
    assert drawn.panels[0].plots[0].texts == ("€3,000,000", "€1,000,000", "€664,849")


@pytest.mark.parametrize(
    ("first", "sizes", "kind", "labels", "plots", "note"),
    [
        (MONTHS, (12, 8), "lines", 12, 6, "The largest 6 of 8"),
        ("'A' || a AS shop", (10, 2), "bars", 8, 2, "The first 8 of 10"),
        ("'A' || a AS shop", (5, 7), "grid", 7, 5, ""),
        ("'A' || a AS shop", (9, 9), "bars", 12, 1, "The first 12 of 81"),
    ],
)
def test_two_dimensions_keep_each_value_with_its_pair(
    shop, first, sizes, kind, labels, plots, note
):
    drawn = chart(
        shop, f"SELECT {first}, 'B' || b AS team, a * 100 + b AS sales {GRID.format(*sizes)}"
    )
    [panel] = drawn.panels
    assert (drawn.kind, len(drawn.labels), len(panel.plots), drawn.note) == (
        kind,
        labels,
        plots,
        note,
    )
    for plot in panel.plots:
        for label, value in zip(drawn.labels, plot.values, strict=True):
            assert f"B{value % 100}" in f"{label} {plot.name}"
            assert first == MONTHS or f"A{value // 100}" in f"{label} {plot.name}"


def test_only_figures_of_one_unit_share_an_axis(shop):
    drawn = chart(
        shop,
        f"SELECT {MONTHS}, a AS x, a * 2 AS y, a AS z {GRID.format(4, 1)}",
        x=("Cost", "USD"),
        y=("Sales", "USD"),
        z=("Delay", "days"),
    )
    assert [[plot.name for plot in panel.plots] for panel in drawn.panels] == [
        ["Cost", "Sales"],
        ["Delay"],
    ]
    assert drawn.panels[1].title == "Delay (days)"


def test_amounts_in_several_currencies_get_no_chart(shop):
    assert chart(shop, "SELECT currency, SUM(amount) AS total FROM invoices GROUP BY 1") is None


def test_no_letter_is_drawn_as_a_box(shop, monkeypatch):
    names = "('東京', 1), ('서울', 2), ('القاهرة', 3), ('🇮🇹 🚀 👩🏽‍💻', 4)"
    drawn = chart(shop, f"SELECT * FROM (VALUES {names}) AS t(città, 売上)")
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # matplotlib warns of each missing glyph
        assert picture(drawn, ENGLISH).startswith(b"\x89PNG")
    monkeypatch.setattr(chart_fonts, "_families", list)
    assert chart_fonts.Lettering(["🇮🇹 🚀"]).drawable("🇮🇹 🚀") == "IT [rocket]"
    assert picture(drawn, ENGLISH) == b""
