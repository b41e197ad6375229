"""The shop of `orders.py` with countries and cities, for tests of verified answers."""

from tests.support.orders import Shop
from tests.support.reviews import ME, accept, begin


class CountryShop(Shop):
    QUESTION = "Sales in Germany last month"
    SQL = (
        "SELECT SUM(amount) AS sales FROM sales WHERE country = 'Germany' "
        "AND sold >= '2026-01-01' AND sold < '2026-02-01'"
    )

    def __init__(self, home):
        super().__init__(home)
        self.alter(
            """
            CREATE TABLE sales (
                id INTEGER PRIMARY KEY, sold DATE, country TEXT, city TEXT, email TEXT,
                amount INTEGER
            );
            INSERT INTO sales (sold, country, city, email, amount) VALUES
                ('2025-01-01', 'Germany', 'Bonn', 'al@example.com', 1),
                ('2025-03-09', 'Germany', 'Bonn', 'al@example.com', 2),
                ('2025-03-31', 'France', 'Paris', 'bo@example.com', 4),
                ('2025-04-01', 'France', 'Paris', 'bo@example.com', 8),
                ('2026-01-05', 'Germany', 'Bonn', 'al@example.com', 16),
                ('2026-01-06', 'France', 'Paris', 'bo@example.com', 32),
                ('2026-01-07', 'Côte d''Ivoire', 'Abidjan', 'cy@example.com', 64),
                ('2026-01-08', 'Spain', 'Vigo', 'di@example.com', 128),
                ('2026-01-09', 'SPAIN ', 'Vigo', 'di@example.com', 256),
                ('2026-01-10', 'Italy', 'Bari', 'ed@example.com', 512),
                ('2026-01-11', 'IT', 'Bari', 'ed@example.com', 1024),
                ('2026-01-12', 'Monaco', 'Monaco', 'fi@example.com', 2048),
                ('2026-02-09', 'France', 'Paris', 'bo@example.com', 4096);
            """
        )

    async def verify(self, question=QUESTION, sql=SQL, asker=ME, approver=ME):
        """Has a question approved with this SQL, without a model."""
        session = await begin(self.service, question, asker, sql=sql)
        return await accept(self.service, session, actor=approver)

    async def offered(self, question, actor=ME):
        """The session if the question gets a repeat's card, and otherwise None."""
        session = await self.service.start(question, actor)
        return session if session.gate and session.gate.kind == "repeat" else None
