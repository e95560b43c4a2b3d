"""A route says who may call it and what it does for a routed repository, or it is closed."""

import pytest

from ai_memory.api import app
from ai_memory.api.dependencies import EngineDep
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.contract.status import Health
from tests.support.served import client_for

router = new_router("/api/pages")


@router.post("/new")
def states_nothing() -> Health:
    return {"status": "ran"}


@router.get("/careless")
@RoutePolicy(Who.MEMBER, Routed.LOCAL)
def takes_the_owners_engine(engine: EngineDep) -> Health:
    return {"status": "ran"}


@pytest.fixture
def api(engine, monkeypatch):
    routers = [*app.all_routers(), router]
    monkeypatch.setattr(app, "all_routers", lambda: routers)
    with client_for(engine) as client:
        yield client


@pytest.fixture
def member(api):
    return {"Authorization": f"Bearer {api.app.state.access.users.add_user('ann')}"}


def test_a_new_route_is_the_owners_alone(api, member):
    assert api.post("/api/pages/new").json() == {"status": "ran"}
    assert api.post("/api/pages/new", headers=member).status_code == 403
    assert api.post("/api/pages/new", headers={"Authorization": ""}).status_code == 401


def test_a_new_route_refuses_a_routed_repository(api, repo):
    assert api.post("/api/pages/new", params={"cwd": str(repo)}).is_success
    (repo / ".ai-memory.toml").write_text('server = "team"\n')
    refusal = api.post("/api/pages/new", params={"cwd": str(repo)})
    assert refusal.status_code == 409
    assert "team server team" in refusal.json()["problem"]


def test_a_member_never_gets_the_owners_engine(api, member):
    assert api.get("/api/pages/careless").is_success
    assert api.get("/api/pages/careless", headers=member).status_code == 403


def test_a_stray_slash_leads_to_the_route_and_opens_no_other(api, member):
    assert api.get("/web/", headers=member).url.path == "/web"
    assert api.post("/api/pages/new/", headers=member).status_code == 403


def test_the_owners_changes_are_audited_but_not_routine_requests(api, member):
    for path in ("/api/pages/new", "/api/drain"):
        api.post(path).raise_for_status()
    entries = api.app.state.access.audit.query(limit=10)
    assert [entry["target"] for entry in entries] == ["/api/pages/new"]
