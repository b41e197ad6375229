import pytest

from tests.support.data import ROOT
from tests.support.orders import Shop


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@pytest.fixture
def depot(shop):
    """The shop, with parcels that are scanned and a view over a view of them."""
    shop.alter((ROOT / "tests/support/depot.sql").read_text())
    return shop
