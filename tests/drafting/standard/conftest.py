import pytest

from tests.support.models import ScriptedModel
from tests.support.orders import Shop


@pytest.fixture
def shop(tmp_path):
    """The shop of orders, with a model that says only what is in its script."""
    shop = Shop(tmp_path)
    shop.model = ScriptedModel(context_tokens=32_768)
    shop.configure()
    return shop
