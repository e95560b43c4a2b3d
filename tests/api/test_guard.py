import pytest

from ai_memory.api.guard import MAX_BODY_BYTES
from ai_memory.storage import credentials
from ai_memory_hooks.connection import RUN_HEADER


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:49374", "Origin": "http://localhost:49374"}, 200),
        ({"Host": "[::1]:49374"}, 200),
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer "}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Host": "rebound.invalid"}, 421),
        ({"Host": "127.0.0.1.rebound.invalid"}, 421),
        ({"Origin": "http://site.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_origin_and_credential(api, headers, status):
    assert api.get("/api/handoffs", headers=headers).status_code == status


def test_health_needs_no_credential(api):
    assert api.get("/healthz", headers={"Authorization": ""}).json() == {"status": "ok"}


def test_a_rotated_token_stops_working_at_once(engine, api):
    def status_with(token):
        return api.get("/api/status", headers={"Authorization": f"Bearer {token}"}).status_code

    old = credentials.read_token(engine.folder)
    assert status_with(old) == 200
    new = credentials.rotate_token(engine.folder)
    assert (status_with(old), status_with(new)) == (401, 200)


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_body_over_the_limit_is_refused(api, is_chunked):
    body = b" " * (MAX_BODY_BYTES + 1)
    answer = api.post("/api/capture", content=iter([body]) if is_chunked else body)
    assert (answer.status_code, answer.json()["remedy"]) == (413, "Send less at once.")


def test_a_fault_is_logged_without_the_users_text(api, caplog):
    @api.app.get("/api/broken")
    def broken(text: str):
        raise KeyError(text)

    answer = api.get("/api/broken", params={"text": "zanzibar"})
    assert (answer.status_code, RUN_HEADER in answer.headers) == (500, True)
    (logged,) = [record.getMessage() for record in caplog.records if "guard" in record.name]
    assert "KeyError" in logged
    assert "zanzibar" not in logged
