import pytest

from tests.support.team import Team


@pytest.fixture
def team(sandbox):
    """A real server, and a separate home and server for each person who joins it."""
    made = Team(sandbox)
    yield made
    made.close()
