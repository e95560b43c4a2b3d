"""Makes a repository's documents read well as pages: no badges, and Markdown in place of reST."""

import re
import textwrap

from ai_memory.common.quoting import code, fenced
from ai_memory.wiki import front_matter, headings
from ai_memory.wiki.relinking import outside_code

_IMAGE = r"!\[[^\]\n]{0,300}\](?:\([^)\n]{0,999}\)|\[[^\]\n]{0,99}\])"
_CLUTTER = re.compile(
    rf"\[{_IMAGE}\](?:\([^)\n]{{0,999}}\)|\[[^\]\n]{{0,99}}\])|{_IMAGE}|<!--(?s:.{{0,2000}}?)-->"
    r"|</?(?:a|p|div|img|br|picture|source|center|em|strong|b|h[1-6])\b[^<>]{0,999}>"
)
_UNDERLINED = re.compile(r"^(?:([=\-~^\"#*+`])\1{2,}\n)?(\S.*)\n([=\-~^\"#*+`])\3{2,}$", re.M)
_SETEXT = re.compile(r"(?:\A|(?<=\n\n))(\w.*)\n([=-])\2{2,}$", re.M)
_BLOCK = re.compile(r"^( *)(?:\.\. (?:([\w:-]+):: *(.*)|.*)|(.*)::)\n((?:\n|\1 +.*\n)*)", re.M)
_OPTION = re.compile(r"\A(?: *:[\w-]+:.*\n)+")
_TARGET = re.compile(r"^\.\. _([^:\n]{1,200}): (https?://\S+)$", re.M)
_ROLE = re.compile(r":([\w:-]{1,30}):`[~.!/]*([^`<]{1,200}?)\s*(?:<[^`]{1,200}>)?`")
_REFERENCE = re.compile(r"`([^`<]{1,200}?)\s*(?:<([^`]{1,300})>)?`__?(?!\w)")
_CODE_DIRECTIVES = ("code", "code-block", "sourcecode", "doctest", "parsed-literal")
_NOTES = ("note", "warning", "caution", "danger", "important", "tip", "admonition", "deprecated")


def as_markdown(path: str, text: str) -> str:
    if path.lower().endswith(".rst"):
        text = _from_rst(text + "\n")
    else:
        text = front_matter.split(text).body
        text = outside_code(text, _tidied)
    return re.sub(r"\n\s*\n", "\n\n", text).strip()


def split_title(body: str) -> tuple[str, str]:
    """The heading that a document opens with, if any, and the rest."""
    first = next(headings.headings(body), None)
    if first and first.start == 0:
        return first.text.replace("`", ""), body[first.end :].strip()
    return "", body


def _tidied(prose: str) -> str:
    prose = _SETEXT.sub(lambda m: f"{'#' if m[2] == '=' else '##'} {m[1]}", prose)
    return _CLUTTER.sub("", prose)


def _from_rst(text: str) -> str:
    levels: dict[tuple[bool, str], int] = {}

    def heading(found: re.Match[str]) -> str:
        level = levels.setdefault((bool(found[1]), found[3]), len(levels) + 1)
        return f"{'#' * min(level, 6)} {found[2].strip()}"

    def link(found: re.Match[str]) -> str:
        address = found[2] or targets.get(" ".join(found[1].lower().split()))
        return f"[{found[1]}]({address})" if address else found[1]

    targets = {name.lower(): address for name, address in _TARGET.findall(text)}
    text = _BLOCK.sub(_block, _UNDERLINED.sub(heading, text))
    text = _ROLE.sub(lambda m: m[2] if m[1] in ("doc", "ref", "term") else code(m[2]), text)
    text = re.sub(r"(?<!`)``(?!`)", "`", text)
    return _REFERENCE.sub(link, text)


def _block(found: re.Match[str]) -> str:
    indent, directive, argument, lead, block = found.groups()
    content = textwrap.dedent(_OPTION.sub("", block)).strip("\n")
    if lead is not None:
        return f"{indent}{lead and lead + ':'}\n\n{fenced(content.splitlines(), indent)}\n\n"
    if directive in _CODE_DIRECTIVES:
        return f"{fenced(content.splitlines(), indent)}\n\n"
    if directive in _NOTES:
        label = argument if directive == "admonition" else f"{directive.title()}: {argument}"
        return f"**{label.strip()}**\n\n{_BLOCK.sub(_block, content + chr(10))}\n\n"
    if content and directive and directive != "toctree" and not directive.startswith("auto"):
        return f"{argument and code(argument)}\n\n{_BLOCK.sub(_block, content + chr(10))}\n\n"
    return ""
