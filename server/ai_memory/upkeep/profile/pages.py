"""A preference as a page. The pages are the profile: one written by hand counts like the rest."""

from dataclasses import dataclass
from datetime import date

from ai_memory.common.quoting import code, escaped
from ai_memory.common.text import one_line
from ai_memory.upkeep.opaque_ids import DERIVED_FROM, project_mark, session_mark
from ai_memory.upkeep.profile.preference import FOLDER, Evidence
from ai_memory.wiki.page import Page

_MOST_EVIDENCE = 20
_SAME_STACK = {"typescript": "javascript", "node": "javascript", "golang": "go", "kotlin": "java"}


@dataclass(frozen=True)
class Entry:
    name: str
    path: str
    text: str
    applies_to: list[str]

    @classmethod
    def of(cls, page: Page) -> "Entry":
        stated = page.get("applies_to") or []
        named = map(str, stated) if isinstance(stated, list) else str(stated).split(",")
        stacks = [_SAME_STACK.get(name := each.strip().lower(), name) for each in named]
        lines = (line for line in page.body.splitlines() if line.strip() and line[0] != "#")
        text = one_line(next(lines, page.title), 300)
        return cls(page.path.removeprefix(FOLDER)[:-3], page.path, text, stacks)


def render(evidence: list[Evidence]) -> tuple[dict[str, object], str]:
    preference, listed = evidence[0].preference, evidence[:_MOST_EVIDENCE]
    marks = (m for each in listed for m in (session_mark(each.session), project_mark(each.project)))
    meta: dict[str, object] = {
        "title": preference.text,
        "type": "Preference",
        "kind": "preference",
        **({"applies_to": [preference.stack]} if preference.stack else {}),
        DERIVED_FROM: sorted(set(marks)),
    }
    lines = [
        f"- {date.fromtimestamp(each.at)}, {escaped(str(each.project))}: "
        + (f"seen in {code(each.file)}" if each.file else f'"{escaped(each.preference.text)}"')
        for each in listed
    ]
    return meta, "\n".join([escaped(preference.text), "", "## Evidence", "", *lines])
