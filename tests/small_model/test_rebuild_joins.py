import pytest

from bot.errors import SqlError
from bot.small_model.rebuild_joins import rebuild_joins
from bot.sql.repair.pipeline import repair
from tests.support.catalogues import shop


@pytest.mark.parametrize(
    "draft",
    [
        "SELECT name FROM customer c ANTI JOIN orders o ON o.buyer = c.id AND o.total > 1",
        "SELECT 1 FROM orders o CROSS JOIN unnest([o.buyer = o.id])",
    ],
)
def test_an_unusual_join_is_not_written_afresh(draft):
    with pytest.raises(SqlError, match=r"no column o\.buyer"):
        repair(draft, shop("duckdb"), last_resort=rebuild_joins)
