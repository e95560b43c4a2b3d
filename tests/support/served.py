"""The HTTP app around a real engine, inside the test's own process."""

import json
from contextlib import contextmanager

from fastapi.testclient import TestClient

from ai_memory.api.access import Access
from ai_memory.api.app import create_app
from ai_memory.engine import Engine


@contextmanager
def client_for(engine, **limits):
    """A client that sends the local key. Its `engine` is the one behind it."""
    access = Access(engine.folder, **limits)
    app = create_app(engine, access)
    with TestClient(app, base_url="http://127.0.0.1", client=("127.0.0.1", 1)) as client:
        client.headers["Authorization"] = f"Bearer {access.local_key}"
        client.headers["Accept"] = "application/json, text/event-stream"
        client.engine = engine
        yield client


@contextmanager
def served(sandbox):
    with Engine(sandbox.folder) as engine, client_for(engine) as client:
        yield client


def routes_of(router):
    for route in router.routes:
        if included := getattr(route, "original_router", None):
            yield from routes_of(included)
        else:
            yield from ((method, route.path) for method in route.methods or ("GET", "POST"))


def rpc(method, number=1, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def answer_in(result):
    return json.loads(result["content"][0]["text"])
