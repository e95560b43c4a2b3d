"""A page's Markdown as HTML that can run nothing and load nothing.

Raw HTML is never parsed, so it stays text, and every link is rebuilt from parts that we checked.
"""

from collections.abc import Iterable, Sequence
from urllib.parse import quote, urlencode

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from ai_memory.common.names import slug
from ai_memory.projects.project import Project
from ai_memory.wiki import markdown
from ai_memory.wiki.links import Resolver
from ai_memory.wiki.page import Page

_WEB_SCHEMES = ("http://", "https://", "mailto:")


def url(project: Project, view: str = "", path: str = "") -> str:
    return quote("/".join(filter(None, ["/web", str(project), view, path])))


def team_url(server: str, project: Project, page: str = "") -> str:
    return f"/web/team?{urlencode({'server': server, **project.scope, 'page': page})}"


def highlighted(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    html, done = Markup(), 0
    for start, end in spans:
        html += escape(text[done:start]) + Markup("<mark>{}</mark>").format(text[start:end])
        done = end
    return html + escape(text[done:])


def render(page: Page, resolver: Resolver) -> Markup:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # An image would be fetched from wherever the page says. As a link, it takes a click.
    parser.disable("image")
    parser.inline.ruler.before("link", "wikilink", _read_wikilink)
    tokens = parser.parse(page.body)
    if tokens and tokens[0].tag == "h1" and tokens[1].content == page.title:
        tokens = tokens[3:]
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            token.attrs["id"] = slug(tokens[number + 1].content)
        # The content policy allows no inline style, which is how a table's columns are aligned.
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).removeprefix("text-align:")
        _point_links(token.children or [], page, resolver)
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _read_wikilink(state: StateInline, silent: bool) -> bool:
    match = markdown.WIKILINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("link_open", "a", 1).attrs["href"] = quote(match[1].strip(), safe="/#")
        state.push("text", "", 0).content = match[2] or match[1]
        state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


def _point_links(tokens: Sequence[Token], page: Page, resolver: Resolver) -> None:
    for token in tokens:
        if token.type != "link_open":
            continue
        address = str(token.attrs["href"])
        target = markdown.relative_target(address)
        heading = address.partition("#")[2]
        fragment = f"#{quote(slug(markdown.relative_target(heading)))}" if heading else ""
        if address.lower().startswith(_WEB_SCHEMES):
            token.attrs = {"href": address, "rel": "noreferrer nofollow", "class": "outside"}
        elif address.startswith("#"):
            token.attrs = {"href": fragment}
        elif target and (place := resolver.resolve(page, target)):
            token.attrs = {"href": url(place[0], "page", place[1]) + fragment}
        else:
            token.attrs = {"class": "missing", "title": "No page has this name"}
