"""A small shop with awkward names, and queries of every shape that splitting has to survive."""

STATEMENTS = (
    "CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, tax_code TEXT)",
    """CREATE TABLE sale (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer (id),
        amount DOUBLE PRECISION NOT NULL, made TIMESTAMPTZ)""",
    """CREATE TABLE "Odd {{ 7*7 }} ""x" ("Order" INTEGER PRIMARY KEY, "a {% b" TEXT)""",
    "INSERT INTO customer VALUES (1, 'Ada', 'Rome', 'x1'), (2, 'Bo', NULL, 'x2'),"
    " (3, 'Ada', 'Oslo', 'x3')",
    """INSERT INTO sale VALUES (1, 1, 0.1, '2024-01-31 23:30:00+00'), (2, 1, 0.2, NULL),
        (3, 2, 5, '2024-02-10 10:00:00+00'), (4, NULL, 7, NULL)""",
    """INSERT INTO "Odd {{ 7*7 }} ""x" VALUES (1, '{{ 1 }}'), (2, 'two')""",
)
JINJA = "{{ 7*7 }} {% endraw %} {# gone #} {{{ }}} {%- if %} {\r\n{ 100% $$ \\"

QUERIES = {
    "steps": """
        WITH paid AS (SELECT id, customer_id, amount FROM sale WHERE amount > 0),
        unread AS (SELECT 1 AS one),
        totals AS (SELECT customer_id, SUM(amount) AS total FROM paid GROUP BY customer_id)
        SELECT c.id, c.name, totals.total FROM totals JOIN customer c ON c.id = totals.customer_id
    """,
    "nameless": "SELECT COUNT(*), SUM(amount), SUM(amount) / 2, 1 + 1, 'x' FROM sale",
    "repeated": "SELECT a.name, b.name FROM customer a JOIN customer b ON a.id < b.id ORDER BY 1",
    "stars": """
        WITH both_ AS (SELECT * FROM sale a JOIN sale b ON a.id = b.id) SELECT * FROM both_
    """,
    "hidden star": "SELECT * FROM customer",
    "recursive": """
        WITH RECURSIVE top AS (SELECT MAX(id) AS most FROM sale),
        n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n, top WHERE i < top.most)
        SELECT i FROM n
    """,
    "listed": "WITH s(who, much) AS (SELECT customer_id, amount FROM sale) SELECT who, much FROM s",
    "shadow": """
        WITH sale AS (SELECT id, amount FROM sale WHERE id > 1)
        SELECT sale.id, (WITH sale AS (SELECT 9 AS v) SELECT v FROM sale) AS v FROM sale
    """,
    "union": "SELECT name, city FROM customer UNION SELECT 'Cy', 'Bern' ORDER BY 1 LIMIT 10",
    "brackets": "(WITH a AS (SELECT id FROM sale) SELECT id FROM a ORDER BY id DESC LIMIT 2)",
    "qualified": "SELECT {schema}.sale.id FROM {schema}.sale WHERE sale.amount > 1",
    "pairs": "SELECT name, city, COUNT(*) AS n FROM customer GROUP BY name, city",
    "zone": "SELECT EXTRACT(MONTH FROM made) AS month, COUNT(*) AS n FROM sale GROUP BY 1",
    "empty": "SELECT id FROM sale WHERE amount < 0",
    "no table": "SELECT 1 AS one",
    "function": "SELECT * FROM generate_series(1, 3)",
    "jinja": f"""
        WITH "{{{{ step }}}}" AS (SELECT "Order", "a {{% b" FROM "Odd {{{{ 7*7 }}}} ""x")
        SELECT "Order", "a {{% b", '{JINJA}' AS "{{{{ 6*7 }}}}" FROM "{{{{ step }}}}"
    """,
}


def queries(schema):
    return {name: sql.replace("{schema}", schema) for name, sql in QUERIES.items()}
