"""Explanations over tables whose names tell a reader little."""

import pytest

from bot.sql.catalogue import Catalogue, ForeignKey
from bot.sql.describe.query import explain
from bot.sql.query import prepare
from tests.support.catalogues import table

WRITES = tuple(
    ForeignKey((f"{to[0]}id",), "main", to, (f"{to[0]}id",)) for to in ("author", "paper")
)
CATALOGUE = Catalogue(
    "duckdb",
    "main",
    (
        table("author", "aid INTEGER, name TEXT, joined_on DATE", primary_key=("aid",)),
        table("paper", "pid INTEGER, title TEXT", primary_key=("pid",)),
        table("writes", "aid INTEGER, pid INTEGER", foreign_keys=WRITES),
    ),
)


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("SELECT aid, name FROM author", "Author ID and name of each author."),
        (
            "SELECT aid, COUNT(*) FROM writes GROUP BY 1",
            "Number of author–paper pairs for each author.",
        ),
        (
            "SELECT a.name FROM author a JOIN writes w ON w.aid = a.aid",
            "Name of the authors that have author–paper pairs.",
        ),
        (
            "SELECT strftime(date_trunc('year', joined_on), '%Y-%m'), COUNT(*)"
            " FROM author GROUP BY 1",
            "Number of authors for each year of date joined.",
        ),
    ],
)
def test_the_card(sql, said):
    assert explain(prepare(sql, CATALOGUE)).brief == [said]


def test_every_step_of_a_long_explanation_keeps_its_line():
    words = " AND ".join(f"name NOT LIKE '%number {n}%'" for n in range(12))
    sql = " UNION ".join(f"SELECT name FROM author WHERE aid > {n} AND ({words})" for n in range(5))
    *lines, more = explain(prepare(sql, CATALOGUE)).brief
    assert [line[0] for line in lines] == list("123456") and more.endswith("under Details.")
