import pytest

from tests.upkeep.shop import Shop


@pytest.fixture
def shop(sandbox, engine):
    return Shop(sandbox, engine)


@pytest.fixture
def purge(shop, api):
    def purge(**subject):
        plan = api.post("/api/purge", params=shop.scope, json=subject).json()
        confirmed = subject | {"confirmation": plan["confirmation"]}
        done = api.post("/api/purge", params=shop.scope, json=confirmed)
        assert done.json()["purged"], done.text
        assert shop.sandbox.git(shop.engine.folder.wiki, "status", "--porcelain") == ""
        shop.sandbox.git(shop.engine.folder.wiki, "fsck", "--strict")
        return done.json()

    return purge
