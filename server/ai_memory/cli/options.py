"""Tells an option from the value of one, for code that reads arguments before the parser does."""

from typing import Any


def options_with_values(command: Any) -> set[str]:
    names = set()
    for parameter in command.params:
        if parameter.param_type_name == "option" and not parameter.is_flag:
            names.update(parameter.opts)
    return names
