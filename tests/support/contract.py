"""Reads the contract off the app's routes."""

import importlib
import pkgutil
from typing import get_args, get_type_hints, is_typeddict

from fastapi import Response
from fastapi.routing import APIRoute

from ai_memory.api import routes


def api_routes():
    for found in pkgutil.iter_modules(routes.__path__):
        module = importlib.import_module(f"{routes.__name__}.{found.name}")
        yield from (route for route in module.router.routes if isinstance(route, APIRoute))


def answer_type(route):
    return get_type_hints(route.endpoint)["return"]


def answers_json(route):
    answer = answer_type(route)
    return not (isinstance(answer, type) and issubclass(answer, str | Response))


def fields_of(annotation, prefix=""):
    """Each field at any depth, as its dotted path and its type."""
    if not is_typeddict(annotation):
        for argument in get_args(annotation):
            yield from fields_of(argument, prefix)
        return
    for name, inner in get_type_hints(annotation).items():
        yield f"{prefix}.{name}", inner
        yield from fields_of(inner, f"{prefix}.{name}")
