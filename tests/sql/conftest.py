import pytest

from tests.sql.engines import connect


@pytest.fixture(scope="session")
def shop_rows():
    """Runs SQL on the small shop, in SQLite or DuckDB."""
    databases = {dialect: connect(dialect) for dialect in ("sqlite", "duckdb")}
    yield lambda sql, dialect="sqlite": databases[dialect].execute(sql).fetchall()
    for database in databases.values():
        database.close()
