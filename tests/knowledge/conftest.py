import pytest

from tests.knowledge.project import Learning


@pytest.fixture
def shop(sandbox, engine):
    return Learning(sandbox, engine)
