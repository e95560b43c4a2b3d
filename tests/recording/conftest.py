import pytest

from tests.support.agents import Player


@pytest.fixture
def agent(engine, repo):
    return lambda name="claude-code", cwd=repo, **fields: Player(engine, cwd, name, **fields)


@pytest.fixture
def started(agent):
    """A session that has had its greeting."""

    def start(*names, **fields):
        player = agent(*names, **fields)
        player.start()
        return player

    return start


@pytest.fixture
def handed_on(agent):
    """Ends a session, and returns what the next agent is told."""

    def hand_on(player, **fields):
        player.end()
        return agent("gemini-cli", **fields).start()

    return hand_on


@pytest.fixture
def git(sandbox):
    """Has a session really run git."""

    def run(player, *arguments):
        output = sandbox.git(player.cwd, *arguments)
        return player.run(" ".join(["git", *arguments]), output)

    return run


@pytest.fixture
def commit(git):
    def run(player, message):
        git(player, "add", "-A")
        git(player, "commit", "-qm", message)

    return run
