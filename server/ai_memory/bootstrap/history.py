"""Pages from git's history: where the work goes on, and what was tried and taken back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ai_memory.bootstrap.checkout import CheckoutReader
from ai_memory.bootstrap.new_page import NewPage
from ai_memory.bootstrap.overview import area_of
from ai_memory.common.git import git
from ai_memory.common.names import slug
from ai_memory.common.quoting import code, code_list, escaped, quote
from ai_memory.common.text import count, one_line, shortened
from ai_memory_hooks.capture.redaction import redact

_MAX_REVERTS = 50
_MAX_AREAS = 12
_MAX_FILES = 10
_SUBJECTS_AN_AREA = 3
_MARK = "\x1e"
_REVERT = re.compile(r'(?i)revert(?:s|ed)?\b(?:\(.*?\))?:? *"?(.+?)"?(?: \(#\d+\))?')
_REVERTED = re.compile(r"This reverts commit ([0-9a-f]{7,64})(?:, reversing\s+changes .*)?\.?")
_TRAILER = re.compile(r"^(?:[A-Z][a-z]+-[\w-]+: .*|Reverts \S+#\d+)$", re.M)
_CHURN = re.compile(r"(?i)lock(\.\w+)?$|(^|/)change(log|s)\b|\.sum$")


@dataclass
class _Commit:
    id: str
    day: str
    subject: str
    body: str
    files: list[str] = field(default_factory=list)


def history_pages(checkout: CheckoutReader, since: float) -> list[NewPage]:
    total, first_day, last_day = 0, "", ""
    areas: Counter[str] = Counter()
    files: Counter[str] = Counter()
    latest: defaultdict[str, list[_Commit]] = defaultdict(list)
    reverts: list[_Commit] = []
    for commit in _commits(checkout, since):
        total, first_day, last_day = total + 1, commit.day, last_day or commit.day
        files.update(commit.files)
        for area in sorted(set(map(area_of, commit.files))):
            areas[area] += 1
            latest[area] += [commit] * (areas[area] <= _SUBJECTS_AN_AREA)
        if len(reverts) < _MAX_REVERTS and _REVERT.fullmatch(commit.subject):
            reverts.append(commit)
    if not total:
        return []
    blocks = [f"{count(total, 'commit')} from {first_day} to {last_day}, without merges."]
    blocks.append("## Areas of activity")
    for area, commits in areas.most_common(_MAX_AREAS):
        lines = [f"- {c.day} {_text(c.subject)} ({c.id[:8]})" for c in latest[area]]
        name = "Files at the top" if area == "./" else code(area)
        blocks.append("\n".join([f"### {name}: {count(commits, 'commit')}", "", *lines]))
    present = set(checkout.files)
    busiest = [
        f"- {code(path)}: {count(commits, 'commit')}"
        for path, commits in files.most_common()
        if commits > 1 and path in present and not _CHURN.search(path)
    ]
    if busiest:
        blocks += ["## Files that change most", "\n".join(busiest[:_MAX_FILES])]
    title = f"Where the work on {checkout.name} goes on"
    activity = NewPage("notes/git-history.md", title, "\n\n".join(blocks))
    return [activity, *(_revert_page(checkout, commit) for commit in reverts)]


def _commits(checkout: CheckoutReader, since: float) -> Iterator[_Commit]:
    """Newest first. One that touches only files which policy keeps out is kept out too."""
    if not checkout.is_git or git(str(checkout.root), "rev-parse", "--verify", "HEAD") is None:
        return
    fields = checkout.git(
        *("log", "--no-merges", "--no-renames", "--no-show-signature", "--name-only", "-z"),
        f"--format={_MARK}%H%x00%cs%x00%s%x00%b",
        *([f"--max-age={int(since)}"] if since > 0 else []),
    )
    commit = None
    for text in fields:
        if text.startswith(_MARK):
            yield from [commit] if commit and commit.files else []
            commit = _Commit(text[1:], next(fields), next(fields)[:1000], next(fields)[:10_000])
        elif commit and (path := text.removeprefix("\n")) and not checkout.ignores(path):
            commit.files.append(path)
    yield from [commit] if commit and commit.files else []


def _revert_page(checkout: CheckoutReader, revert: _Commit) -> NewPage:
    subject = _undone(revert)
    reason = _message(_REVERTED.sub("", revert.body))
    blocks = [
        f"Taken back on {revert.day} by commit {revert.id[:8]}, in {code_list(revert.files, 8)}.",
        f"## Why\n\n{reason or 'The commit gives no reason.'}",
    ]
    if found := _REVERTED.search(revert.body):
        options = ("-1", "--no-show-signature", "--format=%cs%n%B")
        original = git(str(checkout.root), "log", *options, found[1], "--") or ""
        day, _, message = original.partition("\n")
        tried = f"## What was tried\n\nCommit {found[1][:8]} of {day}:\n\n{_message(message)}"
        if day:
            blocks.append(tried)
    path = f"gotchas/{revert.day}-reverted-{slug(subject)}-{revert.id[:6]}.md"
    return NewPage(path, f"Reverted: {subject}", "\n\n".join(blocks), (), {"date": revert.day})


def _undone(revert: _Commit) -> str:
    found = _REVERT.fullmatch(redact(revert.subject))
    return one_line(found[1] if found else "", 200)


def _text(subject: str) -> str:
    return escaped(one_line(redact(subject), 160))


def _message(body: str) -> str:
    return quote(escaped(shortened(_TRAILER.sub("", redact(body)).strip(), 2000)))
