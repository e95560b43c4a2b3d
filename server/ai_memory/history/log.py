"""Answers `log`: the tasks of each session in a span of days."""

import math
import os
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from pathlib import Path

from ai_memory.contract.history import CommitView, Log, LoggedSession, LoggedTask
from ai_memory.history.file_history import changes_under, entries_for, names_of
from ai_memory.history.past_sessions import Sessions, by_task, edits_of
from ai_memory.history.reasons import result_of
from ai_memory.history.target import Target
from ai_memory.history.task_commits import ReadTask, commits_by_task, commits_in
from ai_memory.history.views import request_of
from ai_memory.history.why import no_such_file
from ai_memory.projects.project import Project
from ai_memory.recording.views import session_view, timestamp
from ai_memory.search.days import day_of
from ai_memory.sessions.filter import SessionFilter
from ai_memory.sessions.session import Session
from ai_memory.sessions.tasks import Task
from ai_memory_hooks.capture.policy import Policy


@dataclass(frozen=True)
class Span:
    start: float
    end: float

    def holds(self, at: float) -> bool:
        return self.start <= at <= self.end

    def sessions(self, limit: int) -> SessionFilter:
        """One more than is shown tells whether there are more."""
        return SessionFilter(
            worked_after=0, active_since=self.start, started_before=self.end, limit=limit + 1
        )


def span_of(since: str | None, until: str | None, now: float) -> Span:
    """Whole days, by this machine's clock."""
    first = day_of(since, "since", datetime.fromtimestamp(now))
    last = day_of(until, "until", datetime.fromtimestamp(now))
    start = _seconds(first, time.min) if first else 0
    end = _seconds(last, time.max) if last else math.inf
    return Span(start, end)


def _seconds(day: date, time_of_day: time) -> float:
    # Not every system can count the seconds to a day that is far off.
    day = min(max(day, date(1971, 1, 1)), date(2999, 1, 1))
    return datetime.combine(day, time_of_day).timestamp()


def project_log(
    sessions: Sessions,
    project: Project,
    checkout: Policy | None,
    span: Span,
    limit: int,
    data_dir: Path,
) -> Log:
    found = sessions.matching(replace(span.sessions(limit), project=project))
    dated: list[tuple[float, ReadTask]] = []
    for session in found[:limit]:
        read = edits_of(sessions, session)
        for task in read.tasks:
            times = [read.turn_ended_at[turn] for turn in task.turns if turn in read.turn_ended_at]
            if times := list(filter(span.holds, times)):
                dated.append((max(times), (session, read, task)))
    dated.sort(key=lambda pair: pair[0], reverse=True)
    commits = commits_by_task([each for _, each in dated], checkout)
    logged: dict[str, LoggedSession] = {}
    for at, (session, read, task) in dated:
        files = _allowed(read.files_of(task), session, data_dir)
        view = _task_view(task, at, files, commits[task], read.page_of(task.request, session))
        logged.setdefault(session.key, _session_view(session))["tasks"].append(view)
    return {"sessions": list(logged.values()), "has_more": len(found) > limit}


def file_log(sessions: Sessions, target: Target, span: Span, limit: int) -> Log:
    """Only the tasks that changed the file, and of their files and commits only its own."""
    if target.is_ignored(target.name):
        return {"sessions": [], "has_more": False}
    names = names_of(target)
    changes = changes_under(sessions, target, names, span.sessions(limit))
    is_missing = not changes and target.policy and not os.path.lexists(target.path)
    if is_missing and not changes_under(sessions, target, names, SessionFilter(limit=1)):
        raise no_such_file(target)
    changes = [change for change in changes if span.holds(change.edit.at)]
    entries = entries_for(target, list(names), changes)
    logged: dict[str, LoggedSession] = {}
    for newest, *_ in by_task(changes):
        session, task = newest.session, newest.task
        view = _task_view(
            task, newest.edit.at, [newest.name], commits_in(entries[task]), newest.page
        )
        logged.setdefault(session.key, _session_view(session))["tasks"].append(view)
    return {"sessions": list(logged.values())[:limit], "has_more": len(logged) > limit}


def _allowed(files: list[str], session: Session, data_dir: Path) -> list[str]:
    """A file may have been put under `ignore_paths` since it was recorded."""
    if session.machine or not files:
        return files
    policy = Policy(session.worktree, str(data_dir))
    return [file for file in files if not policy.ignores(file)]


def _task_view(
    task: Task, at: float, files: list[str], commits: list[CommitView], page: str | None
) -> LoggedTask:
    return {
        "title": task.title,
        "request": request_of(task),
        "result": result_of(task),
        "date": timestamp(at),
        "files": files,
        "commits": commits,
        "page": page,
    }


def _session_view(session: Session) -> LoggedSession:
    return {**session_view(session), "tasks": []}
