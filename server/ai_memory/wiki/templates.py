"""A template's blanks, such as `{{date}}`, are text to their author but syntax to YAML."""

import re

_BLANK = re.compile(r"\{\{[^{}\n]{1,200}\}\}|<%[^%\n]{1,200}%>")
_YAML_SIGNS = "{}[]:,#"
# Each sign has a stand-in among the characters that Unicode keeps for private use.
_STAND_INS = "".join(chr(0xEE00 + ord(sign)) for sign in _YAML_SIGNS)
_HIDE = str.maketrans(_YAML_SIGNS, _STAND_INS)
_SHOW = str.maketrans(_STAND_INS, _YAML_SIGNS)


def hidden(yaml: str) -> str:
    """With each blank as text that a parser takes for plain."""
    return _BLANK.sub(lambda blank: blank[0].translate(_HIDE), yaml)


def shown(text: str) -> str:
    return text.translate(_SHOW)
