import pytest

from benchmarks import memory_recall
from bot.catalogue.privacy.literals import without_values
from bot.config.workspace import Database
from bot.memory.equivalence import wording
from bot.memory.recall import VisibleMemories
from bot.memory.record import Mark, Memory, defined_term
from bot.memory.search import Search
from bot.memory.validity import is_withheld

NET = Memory(
    id="net",
    kind="meaning",
    text="“revenue” means: Net revenue",
    term="revenue",
    rule='"revenue" refers to lines.net_revenue.',
    columns=("lines.net_revenue",),
    instead_of=("lines.gross_revenue",),
)
GROSS = Memory(id="gross", text="Turnover means sales before discounts")


def rows(question, *memories, **how):
    found = VisibleMemories(memories, Search(memories), ()).relevant(question, **how)
    return {row.memory.id: row.recommended for row in found}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Revenues by country", {"net": True}),
        ("What is our turnover?", {"net": True}),
        ("Qual è il fatturato di marzo?", {"net": True}),
        ("How much income did we have?", {"net": False}),
        ("Gross revenue by country", {}),
        ("How many customers are there?", {}),
    ],
)
def test_a_meaning_is_recalled_by_its_term_in_any_wording(question, expected):
    assert rows(question, NET) == expected


def test_a_note_is_recalled_by_its_words():
    note = Memory(id="n", text="Never count orders from test accounts")
    assert "n" in rows("How many orders came in last week?", note)
    assert rows("Which supplier is the cheapest?", note) == {}


def test_of_memories_in_conflict_only_a_certified_or_the_sound_one_is_recommended():
    assert rows("revenue", NET, GROSS) == {"net": False, "gross": False}
    certified = GROSS.model_copy(update={"certified": Mark()})
    assert rows("revenue", certified, NET) == {"gross": True, "net": False}
    stale = rows("revenue", NET, GROSS, missing=lambda memory: memory.columns)
    assert stale == {"net": False, "gross": True}


def test_five_rows_at_most_without_twins_and_with_one_example_ticked():
    queries = [
        Memory(id=f"q{n}", kind="query", text=f"Revenue {word} country", sql=f"SELECT {n}")
        for n, word in enumerate(["by", "by", "of", "in", "for", "from", "at"])
    ]
    found = rows("Revenue by country", NET, NET.model_copy(update={"id": "twin"}), *queries)
    assert found == {"net": True, "q0": True, "q2": False, "q3": False, "q4": False}


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Revenue means net of refunds", "Revenue"),
        ("A “big customer” is one who spent over 1,000", "big customer"),
        ("churn: no order in 90 days", "churn"),
        ("Il fatturato è al netto dell'IVA", "fatturato"),
        ("Per cliente attivo si intende chi ha ordinato", "cliente attivo"),
        ("Never count test accounts", ""),
    ],
)
def test_the_term_of_a_definition(text, term):
    assert defined_term(text) == term


@pytest.mark.parametrize(
    "other",
    [
        "what were SALES in 2023",
        "Please, what were  sales in 2023? Thanks!",
        "What were sales in 2023??",
    ],
)
def test_the_same_question(other):
    assert wording(other) == wording("What were sales in 2023?")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Sales in 2023", "Sales in 2024"),
        ("Orders shipped", "Orders not shipped"),
        ("Price > 5", "Price < 5"),
        ("Margin under 5", "Margin under -5"),
        ("Over 1.5", "Over 15"),
        ("Up by 5", "Up by 5%"),
        ("Flights from Rome to Oslo", "Flights from Oslo to Rome"),
        ("Sales last month", "Sales the last month"),
        ("Named 'ann'", "Named 'Ann'"),
        ("Books about C", "Books about C++"),
        ("Reviews that say thanks", "Reviews that say"),
    ],
)
def test_a_near_match_is_another_question(one, other):
    assert wording(one) != wording(other)


@pytest.mark.parametrize(
    ("fields", "withheld"),
    [
        ({"text": "Staff have Customers.Email at acme.com"}, True),
        ({"columns": ("main.customers.email",)}, True),
        ({"kind": "query", "sql": 'SELECT c."email" FROM customers c'}, True),
        ({"kind": "query", "sql": "SELECT id FROM customers WHERE source = 'email'"}, False),
        ({"text": "Customers from the email campaign"}, False),
    ],
)
def test_what_names_a_hidden_column_is_withheld(fields, withheld):
    policy = Database(url="sqlite://", hidden_columns=["cust*.email"])
    assert is_withheld(Memory(**{"text": "a", **fields}), policy) == withheld


def test_values_are_masked_and_formats_kept():
    sql = "SELECT strftime(d, '%Y-%m') FROM t WHERE a = 'O''Hara' AND b = '555'"
    assert without_values(sql) == "SELECT strftime(d, '%Y-%m') FROM t WHERE a = '…' AND b = '…'"


@pytest.mark.corpus
def test_paraphrases_among_a_thousand_memories():
    for name, stored, asked in memory_recall.trials():
        memories = [
            Memory(id=str(n), kind="query", text=text, sql=f"SELECT {n}")
            for n, text in enumerate(stored)
        ]
        known = VisibleMemories(tuple(memories), Search(memories), ())
        hits = [str(right) in [r.memory.id for r in known.relevant(q)] for q, right in asked]
        assert len(stored) == 1000
        assert sum(hits) / len(hits) >= (0.9 if name.startswith("Spider") else 0.8), name


@pytest.mark.corpus
def test_no_question_with_other_gold_sql_is_a_repeat():
    seen = {}
    for question in memory_recall.questions("spider_dev") + memory_recall.questions("defog"):
        gold = memory_recall.gold(question)
        assert seen.setdefault((question["db"], wording(question["question"])), gold) == gold
