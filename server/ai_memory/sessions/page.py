"""The top of a session's page: its front matter, and where the work stands."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from ai_memory.common.quoting import code_list, escaped, inline
from ai_memory.sessions import wording
from ai_memory.sessions.session import Session
from ai_memory.sessions.work import Work
from ai_memory_hooks.agents import agent_name

_MAX_SOURCE_FILES = 16
_MAX_FAILURES = 20


def front_matter(session: Session, work: Work) -> dict[str, object]:
    meta: dict[str, object] = {
        "title": _title(session, work),
        "type": "Session Summary",
        "tier": "episodic",
        "agent": session.agent,
        "session_id": session.session_id,
        "date": datetime.fromtimestamp(session.started_at).date(),
    }
    if work.files:
        commit = {"commit": work.git.head} if work.git and work.git.head else {}
        paths = islice(work.files, _MAX_SOURCE_FILES)
        meta["source_files"] = [{"path": path} | commit for path in paths]
    return meta


def author(session: Session) -> str:
    """In the wiki's history."""
    return f"{session.user} ({session.agent})" if session.user else session.agent


def opening(session: Session, work: Work) -> str:
    """All that stands above the story on a page that is full."""
    started = wording.local_time(session.started_at)
    return f"# {escaped(_title(session, work))}\n\n{agent_name(session.agent)}, {started}."


def opening_with_state(session: Session, work: Work) -> str:
    state = "Unfinished." if work.unfinished() else "Finished."
    blocks = [f"{opening(session, work)} {wording.ending(work)} {state}"]
    if work.failures.open:
        failing = map(wording.still_failing, reversed(work.failures.open[-_MAX_FAILURES:]))
        blocks += ["## Still failing", "\n".join(failing)]
    if plan := work.plans.items:
        marks = (f"- [{' ' if item.is_open else 'x'}] {inline(item.text)}" for item in plan)
        blocks += ["## Plan", "\n".join(marks)]
    if work.files:
        blocks += ["## Files changed", *_files(work)]
    return "\n\n".join(blocks)


def _title(session: Session, work: Work) -> str:
    if session.full_pages:
        return f"{work.session_title} (part {len(session.pages)})"
    return work.session_title


def _files(work: Work) -> Iterator[str]:
    reverted = work.changes.reverted
    if changed := [file for file in work.files if file not in reverted]:
        yield code_list(changed, 60)
    if reverted:
        yield f"Tried and reverted: {code_list(list(reverted), 20)}"
    if work.git:
        yield wording.git_state(work.git, changed, work)
