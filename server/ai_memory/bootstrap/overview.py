"""The two pages to read first: what the project is, and how it is built and tested."""

import posixpath
import re
from collections import Counter, defaultdict

from ai_memory.bootstrap.checkout import CheckoutReader
from ai_memory.bootstrap.documents import with_links_to_pages
from ai_memory.bootstrap.manifests import READERS, Stack
from ai_memory.bootstrap.markup import as_markdown, split_title
from ai_memory.bootstrap.new_page import NewPage
from ai_memory.common.quoting import code, code_list, escaped
from ai_memory.common.text import count, one_line

OVERVIEW = "notes/overview.md"
_MAX_MANIFESTS = 12
_MAX_LISTED = 15
_README = re.compile(r"(?i)readme(\.(md|markdown|rst|txt))?")
_NOT_THE_PRODUCT = re.compile(r"(?i)(^|/)(examples?|samples?|docs?|tests?|fixtures?|\.\w+)/")
_CI_STEP = re.compile(r"^[ -]*run: *([^|>\s].*\b(?:test|tox|lint|check|mypy|clippy).*)", re.M)
_GROUPS = {"procedures/": "Procedures", "_rules/": "Rules", "decisions/": "Decisions"}
_GROUPS |= {"gotchas/": "Reverts", "notes/": "Notes", "docs/": "Docs"}


def read_stacks(checkout: CheckoutReader) -> dict[str, Stack]:
    """By manifest, those at the top first."""
    names = defaultdict(set)
    for folder, name in map(posixpath.split, checkout.files):
        if folder.count("/") < 2 and not _NOT_THE_PRODUCT.search(folder + "/"):
            names[folder].add(name)
    stacks: dict[str, Stack] = {}
    for folder in sorted(names):
        # In a monorepo, the lock file at the top says how every package is installed.
        beside = names[folder] | {name for name in names.get("", ()) if "lock" in name}
        for name in (name for name in READERS if name in names[folder]):
            path = posixpath.join(folder, name)
            try:
                stack = READERS[name](text, beside) if (text := checkout.text(path)) else Stack()
            except (ValueError, TypeError, AttributeError):
                checkout.warnings.append(f"{path} was left out: it is not a valid manifest.")
                continue
            stacks |= {path: stack} if stack.commands else {}
    return dict(list(stacks.items())[:_MAX_MANIFESTS])


def build_page(checkout: CheckoutReader, stacks: dict[str, Stack]) -> NewPage | None:
    blocks = []
    for path, stack in stacks.items():
        lines = [f"{_named(stack)}.", ""] if stack.language else []
        lines += [
            f"- {purpose.capitalize()}: {code(run)}" for purpose, run in stack.commands.items()
        ]
        if stack.dependencies:
            lines += ["", f"Depends on {code_list(stack.dependencies, 20)}."]
        blocks.append("\n".join([f"## {code(path)}", "", *lines]))
    workflows = [path for path in checkout.files if path.startswith(".github/workflows/")]
    steps = [step for path in workflows for step in _CI_STEP.findall(checkout.text(path))]
    if steps:
        lines = [f"- {code(one_line(step, 200))}" for step in dict.fromkeys(steps)]
        blocks.append("\n".join(["## What CI runs", "", *lines[:_MAX_LISTED]]))
    if not blocks:
        return None
    lead = "Read from the manifests. Run each command in its manifest's folder; none was tried."
    title = f"How to build and test {checkout.name}"
    return NewPage("procedures/build-and-test.md", title, "\n\n".join([lead, *blocks]), (*stacks,))


def overview_page(
    checkout: CheckoutReader, stacks: dict[str, Stack], others: list[NewPage], *, with_readme: bool
) -> NewPage:
    source = next((path for path in checkout.files if with_readme and _README.fullmatch(path)), "")
    places = {page.sources[0]: page.path for page in others if _is_copy(page)}
    readme = as_markdown(source, checkout.text(source))
    heading, readme = split_title(with_links_to_pages(readme, source, OVERVIEW, places))
    summary = next((str(stack.description) for stack in stacks.values() if stack.description), "")
    blocks = [escaped(summary), _facts(checkout, stacks)]
    if readme:
        blocks.append(f"## From {code(source)}\n\n{readme}")
    if others:
        blocks.append(f"## More pages\n\n{_contents(others)}")
    title = f"Overview of {heading or checkout.name}"
    meta: dict[str, object] = {"summary": summary} if summary else {}
    sources = (source,) if readme else ()
    return NewPage(OVERVIEW, title, "\n\n".join(filter(None, blocks)), sources, meta)


def _facts(checkout: CheckoutReader, stacks: dict[str, Stack]) -> str:
    lines = []
    if named := dict.fromkeys(_named(stack) for stack in stacks.values() if stack.language):
        lines.append(f"- Stack: {'; '.join(named)}")
    if tests := [stack.commands["test"] for stack in stacks.values() if "test" in stack.commands]:
        lines.append(f"- Tests: {code_list(list(dict.fromkeys(tests)), 3)}")
    if layout := _layout(checkout):
        lines.append(f"- Layout: {layout}")
    return "\n".join(lines)


def _is_copy(page: NewPage) -> bool:
    return bool(page.sources) and not page.path.startswith(("gotchas/", "procedures/build"))


def _named(stack: Stack) -> str:
    return escaped(f"{stack.language}, with {stack.manager}")


def _layout(checkout: CheckoutReader) -> str:
    nested = (path for path in checkout.files if "/" in path and path[0] != ".")
    examples = {area_of(path): path for path in checkout.files}
    return ", ".join(
        f"{code(area)} ({count(files, 'file')})"
        for area, files in Counter(map(area_of, nested)).most_common(10)
        if not checkout.ignores(examples[area])
    )


def area_of(path: str) -> str:
    """A top folder, or the one below where the top one only holds packages."""
    *folders, _ = path.split("/")
    holds_packages = folders[:1] in (["src"], ["packages"], ["apps"], ["crates"], ["internal"])
    return "/".join(folders[: 1 + holds_packages]) + "/" if folders else "./"


def _contents(pages: list[NewPage]) -> str:
    lines = []
    for folder, label in _GROUPS.items():
        own = [page for page in pages if page.path.startswith(folder)]
        links = [f"[{re.sub(r'[][]', '', page.title)}](../{page.path})" for page in own]
        listed = ", ".join(links[:_MAX_LISTED])
        if len(own) > _MAX_LISTED:
            listed += f" and {len(own) - _MAX_LISTED} more"
        if own:
            lines.append(f"- {label}: {listed}")
    return "\n".join(lines)
