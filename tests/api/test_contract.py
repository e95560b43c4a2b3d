"""Every answer has a type in `contract/`, and the client expects that same type."""

import inspect
import subprocess
import sys
from typing import Any, get_args, get_type_hints, is_typeddict

from fastapi import FastAPI
from fastapi.testclient import TestClient

from ai_memory.api.route import new_router
from ai_memory.client import Client
from ai_memory.client.transport import Calls
from ai_memory.contract.messages import Message
from ai_memory.contract.status import Health
from tests.support.agents import Player
from tests.support.contract import answer_type, answers_json, api_routes, fields_of
from tests.support.sandbox import wait_for


def alternatives(annotation):
    return (annotation,) if is_typeddict(annotation) else get_args(annotation) or (annotation,)


def is_untyped(annotation):
    return annotation in (Any, dict, list, object) or any(map(is_untyped, get_args(annotation)))


def test_every_route_answers_a_type_of_the_contract():
    answers = {route.name: answer_type(route) for route in api_routes() if answers_json(route)}
    assert len(answers) > 50
    for name, answer in answers.items():
        for each in alternatives(answer):
            assert is_typeddict(each), name
            assert each.__module__.startswith("ai_memory.contract."), name


def test_only_front_matter_and_stored_events_are_free_form():
    answers = [Message, *map(answer_type, api_routes())]
    fields = [field for answer in answers for field in fields_of(answer)]
    assert {path for path, kind in fields if is_untyped(kind)} == {
        ".meta",
        ".stored",
        ".events.stored",
    }


def test_an_answer_is_neither_checked_nor_trimmed_at_run_time():
    router, app = new_router(), FastAPI()

    @router.get("/health")
    def health() -> Health:
        return {"newer_field": 1}

    app.include_router(router)
    assert TestClient(app).get("/health").json() == {"newer_field": 1}


class Echo:
    def request(self, method, path, body=None, **options):
        return method, path


def test_each_call_of_the_client_has_the_type_of_its_route(tmp_path):
    topics = [type(each) for each in vars(Client(tmp_path)).values() if isinstance(each, Calls)]
    assert set(topics) == set(Calls.__subclasses__())
    for topic in topics:
        for name, call in inspect.getmembers(topic(Echo()), inspect.ismethod):
            if name.startswith("_"):
                continue
            signature = inspect.signature(call)
            arguments = {
                each.name: {} if each.name in ("where", "subject") else "x"
                for each in signature.parameters.values()
            }
            method, path = call(**arguments)
            route = next(
                route
                for route in api_routes()
                if method in route.methods and route.path_regex.match(path)
            )
            answered = {each.__name__ for each in alternatives(answer_type(route))}
            assert set(signature.return_annotation.split(" | ")) <= answered, (topic, name)


def test_the_client_loads_no_library_and_no_contract():
    code = "import sys, ai_memory.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ai_memory.client.pages" in loaded
    assert not {"ai_memory.contract", "pydantic", "httpx"} & set(loaded)


def test_messages_have_the_fields_of_their_types(engine, repo):
    """`publish` takes any fields, so mypy does not see these."""
    types = {get_args(get_type_hints(each)["topic"])[0]: each for each in get_args(Message)}
    heard = []
    with engine.broadcast.listening(heard.append):
        Player(engine, repo).work().end()
        engine.recording.catch_up()
        engine.search.reindex()
        wait_for(lambda: any(message["topic"] == "index" for message in heard))
    assert {message["topic"] for message in heard} >= {"event", "session", "handoff", "page"}
    for message in heard:
        kind = types[message["topic"]]
        assert kind.__required_keys__ <= message.keys() <= get_type_hints(kind).keys()
