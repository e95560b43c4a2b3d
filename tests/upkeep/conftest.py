import pytest

from tests.upkeep.shop import Shop


@pytest.fixture
def shop(sandbox, engine):
    return Shop(sandbox, engine)
