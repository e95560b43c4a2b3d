"""The scripts, plugins and service definitions among the resources."""

import re
from importlib import resources


def render(name: str, **values: str) -> str:
    """A resource, with each value in place of its `__NAME__`."""
    text = resources.files("ai_memory_resources").joinpath(name).read_text("utf-8")
    return re.sub(r"__([A-Z]+)__", lambda match: values[match[1].lower()], text)
