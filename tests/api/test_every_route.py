import re

from tests.support.served import served


def routes_of(router):
    for route in router.routes:
        if included := getattr(route, "original_router", None):
            yield from routes_of(included)
        else:
            path = re.sub(r"\{.*?\}", "x", route.path)
            yield from ((method, path) for method in route.methods or ("GET", "POST"))


def test_only_health_and_sign_in_answer_without_a_token(sandbox):
    with served(sandbox) as client:
        routes = set(routes_of(client.app))
        expected = {("POST", "/mcp"), ("GET", "/web/x/x/page/x"), ("POST", "/api/pages/write")}
        assert expected | {("GET", "/openapi.json")} <= routes
        sign_in = client.post("/api/web/link", json={}).json()["url"]

        def answering():
            return {route for route in routes if client.request(*route).status_code != 401}

        client.headers["Authorization"] = "Bearer wrong"
        assert answering() == {("GET", "/healthz")}
        del client.headers["Authorization"]
        assert answering() == {("GET", "/healthz")}

        assert client.get(sign_in).status_code == 200
        # Sent to every path, as a program that had stolen it would.
        client.headers["Cookie"] = "; ".join(map("=".join, client.cookies.items()))
        web = {route for route in routes if route[1].startswith("/web")}
        assert answering() == web - {("GET", "/web/sign-in")} | {("GET", "/healthz")}
