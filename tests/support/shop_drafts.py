"""Drafts about the sample shop, as a strong model writes them. A pair is English and Italian."""

SOLD = """orders o JOIN order_lines l ON l.order_id = o.order_id
WHERE o.status <> 'cancelled' AND o.order_date >= '{0}-01-01' AND o.order_date < '{1}-01-01'"""
NET = {"name": "revenue", "label": ("Net revenue", "Ricavi netti"), "unit": "EUR"}
ORDERS = {"name": "orders", "label": ("Orders", "Ordini"), "unit": ("orders", "ordini")}
NET_OR_GROSS = {
    "term": ("revenue", "ricavi"),
    "question": ("Net or gross revenue?", "Ricavi netti o lordi?"),
    "readings": [
        {
            "label": ("Revenue is net, after discounts", "Ricavi netti, dopo gli sconti"),
            "columns": ["order_lines.net_revenue"],
        },
        {
            "label": ("Revenue is gross", "Ricavi lordi"),
            "columns": ["order_lines.gross_revenue"],
            "edits": [{"old": "net_revenue", "new": "gross_revenue"}],
        },
    ],
}
CANCELLED = {
    "term": ("orders", "ordini"),
    "kind": "rows",
    "question": ("Should cancelled orders count?", "Contare gli ordini annullati?"),
    "readings": [
        {
            "label": ("Cancelled orders don't count", "Gli ordini annullati non contano"),
            "columns": ["orders.status"],
            "rule": "orders.status <> 'cancelled'",
        },
        {
            "label": ("Cancelled orders count", "Gli ordini annullati contano"),
            "edits": [{"old": "o.status <> 'cancelled'", "new": "TRUE"}],
        },
    ],
}


def label(name, english, italian, unit=""):
    return {"name": name, "label": (english, italian), "unit": unit}


def shape(english, italian, title, sql, labels, assumptions=(), years_back=0):
    """A function that gives, for a year, the question and the model's reply."""

    def draft(year):
        year -= years_back
        written = sql.replace("{sold}", SOLD).format(year, year + 1, year - 1)
        asked = english.format(year), italian.format(year)
        return [
            asked,
            {"sql": written, "title": title, "labels": labels, "assumptions": list(assumptions)},
        ]

    return draft


def said(value, language="en"):
    """A draft, or a part of one, in one language."""
    if isinstance(value, tuple):
        return value[language == "it"]
    if isinstance(value, dict):
        return {key: said(each, language) for key, each in value.items()}
    return [said(each, language) for each in value] if isinstance(value, list) else value


SHAPES = {
    "figure": shape(
        "What was our revenue last year?",
        "Quali sono stati i ricavi l'anno scorso?",
        ("Yearly revenue", "Ricavi annuali"),
        "SELECT SUM(l.net_revenue) AS revenue FROM {sold}",
        [NET],
        [NET_OR_GROSS, CANCELLED],
    ),
    "figures": shape(
        "How many orders did we get in {0}, and what was the average order worth?",
        "Quanti ordini abbiamo avuto nel {0}, e con quale valore medio?",
        ("Orders and their value", "Ordini e valore medio"),
        "SELECT COUNT(DISTINCT o.order_id) AS orders,"
        " SUM(l.net_revenue) / COUNT(DISTINCT o.order_id) AS order_value FROM {sold}",
        [ORDERS, label("order_value", "Average order value", "Valore medio dell'ordine", "EUR")],
        [CANCELLED],
    ),
    "months": shape(
        "Show revenue by month for {0}",
        "Mostra i ricavi per mese del {0}",
        ("Revenue by month", "Ricavi per mese"),
        "SELECT DATE_TRUNC('month', o.order_date) AS month, SUM(l.net_revenue) AS revenue"
        " FROM {sold} GROUP BY 1 ORDER BY 1",
        [label("month", "Month", "Mese"), NET],
        [NET_OR_GROSS, CANCELLED],
    ),
    "ranking": shape(
        "Which 5 countries brought the most revenue in {0}?",
        "Quali 5 paesi hanno portato più ricavi nel {0}?",
        ("Top countries by revenue", "Primi paesi per ricavi"),
        "SELECT o.billing_country AS country, SUM(l.net_revenue) AS revenue"
        " FROM {sold} GROUP BY 1 ORDER BY 2 DESC LIMIT 5",
        [label("country", "Country", "Paese"), NET],
        [NET_OR_GROSS, CANCELLED],
    ),
    "two-dimensions": shape(
        "Orders by quarter and channel in {0}",
        "Ordini per trimestre e canale nel {0}",
        ("Orders by quarter and channel", "Ordini per trimestre e canale"),
        "SELECT DATE_TRUNC('quarter', o.order_date) AS quarter, o.channel, COUNT(*) AS orders"
        " FROM orders o WHERE o.status <> 'cancelled' AND YEAR(o.order_date) = {0}"
        " GROUP BY 1, 2 ORDER BY 1, 2",
        [label("quarter", "Quarter", "Trimestre"), label("channel", "Channel", "Canale"), ORDERS],
        [CANCELLED],
    ),
    "share": shape(
        "What share of orders was cancelled in {0}?",
        "Che quota di ordini è stata annullata nel {0}?",
        ("Share of cancelled orders", "Quota di ordini annullati"),
        "SELECT 100.0 * COUNT(*) FILTER (WHERE status = 'cancelled') / COUNT(*) AS cancelled_pct"
        " FROM orders WHERE YEAR(order_date) = {0}",
        [label("cancelled_pct", "Share cancelled", "Quota di annullati", "percent")],
    ),
    "two-years": shape(
        "Compare shipping fees by channel in {0} with the year before",
        "Confronta le spese di spedizione per canale del {0} con l'anno prima",
        ("Shipping fees by channel", "Spese di spedizione per canale"),
        "SELECT channel, SUM(shipping_fee) FILTER (WHERE YEAR(order_date) = {2}) AS fees_{2},"
        " SUM(shipping_fee) FILTER (WHERE YEAR(order_date) = {0}) AS fees_{0}"
        " FROM orders WHERE status <> 'cancelled' GROUP BY 1 ORDER BY 3 DESC",
        [label("channel", "Channel", "Canale")],
        [CANCELLED],
    ),
    "people": shape(
        "Which customers signed up in January {0}?",
        "Quali clienti si sono iscritti a gennaio {0}?",
        ("New customers", "Nuovi clienti"),
        "SELECT name, segment, signup_date FROM customers"
        " WHERE signup_date >= '{0}-01-01' AND signup_date < '{0}-02-01' ORDER BY signup_date",
        [
            label("name", "Customer", "Cliente"),
            label("segment", "Segment", "Segmento"),
            label("signup_date", "Signed up", "Iscrizione"),
        ],
    ),
    "median": shape(
        "How many days does each carrier typically take to ship?",
        "Quanti giorni impiega di solito ogni corriere a spedire?",
        ("Time to ship by carrier", "Tempi di spedizione"),
        "SELECT c.name AS carrier, MEDIAN(o.ship_date - o.order_date) AS days, COUNT(*) AS orders"
        " FROM orders o JOIN carriers c ON c.carrier_id = o.carrier_id"
        " WHERE o.ship_date IS NOT NULL GROUP BY 1 ORDER BY 2",
        [
            label("carrier", "Carrier", "Corriere"),
            label("days", "Median time to ship", "Tempo mediano", ("days", "giorni")),
            ORDERS,
        ],
    ),
    "nothing": shape(
        "How many orders were there in {0}?",
        "Quanti ordini ci sono stati nel {0}?",
        ("Yearly orders", "Ordini annuali"),
        "SELECT COUNT(*) AS orders FROM orders WHERE YEAR(order_date) = {0}",
        [ORDERS],
        years_back=6,
    ),
}
growth = shape(
    "Which three categories grew fastest in {0}?",
    "Quali tre categorie sono cresciute di più nel {0}?",
    ("Fastest growing categories", "Categorie in maggiore crescita"),
    """
    WITH yearly AS (
      SELECT c.name AS category,
        SUM(l.net_revenue) FILTER (WHERE YEAR(o.order_date) = {2}) AS revenue_{2},
        SUM(l.net_revenue) FILTER (WHERE YEAR(o.order_date) = {0}) AS revenue_{0}
      FROM orders o JOIN order_lines l ON l.order_id = o.order_id
      JOIN products p ON p.product_id = l.product_id
      JOIN categories c ON c.category_id = p.category_id
      WHERE o.status <> 'cancelled' GROUP BY c.name
    ),
    grown AS (SELECT category, revenue_{0} / revenue_{2} - 1 AS growth FROM yearly),
    ranked AS (SELECT category, growth, RANK() OVER (ORDER BY growth DESC) AS place FROM grown)
    SELECT category, growth FROM ranked WHERE place <= 3 ORDER BY growth DESC
    """,
    [
        label("yearly", "Revenue of each category", "Ricavi di ogni categoria"),
        label("grown", "Its growth", "La crescita"),
        label("ranked", "The ranking", "La classifica"),
        label("category", "Category", "Categoria"),
        label("growth", "Revenue growth", "Crescita dei ricavi", "ratio"),
    ],
    [CANCELLED],
)
