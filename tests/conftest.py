import os

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings

from ai_memory.api.app import create_app
from ai_memory.api.guard import Access
from ai_memory.engine import Engine
from tests.support.agents import Clock
from tests.support.sandbox import Sandbox

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def sandbox(tmp_path_factory, monkeypatch):
    """Give every test, and all that it starts, a throw-away home and a cleared environment."""
    box = Sandbox(tmp_path_factory.mktemp("box"))
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in box.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(box.root)
    yield box
    box.close()


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def engine(sandbox, clock):
    with Engine(sandbox.folder, clock) as running:
        yield running


@pytest.fixture
def api(engine):
    """The HTTP app inside this process, as a local client meets it."""
    access = Access(engine.folder)
    with TestClient(
        create_app(engine, access),
        base_url="http://127.0.0.1",
        headers={"Authorization": f"Bearer {access.local_key}"},
        client=("127.0.0.1", 50000),
    ) as client:
        yield client
