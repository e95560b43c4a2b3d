import pytest

from tests.support.wiki import started_wiki


@pytest.fixture
def wiki(sandbox):
    wiki = started_wiki(sandbox.folder)
    yield wiki
    wiki.close()


@pytest.fixture
def git(sandbox):
    return lambda *args: sandbox.git(sandbox.folder.wiki, "--no-optional-locks", *args)
