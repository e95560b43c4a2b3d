"""The commits that hold a task's work today, which may not be those that its session saw."""

import os
from collections import defaultdict

from ai_memory.contract.history import CommitView, WhyEntry
from ai_memory.history import git_file
from ai_memory.history.file_history import entries_for
from ai_memory.history.past_sessions import Change, change_of
from ai_memory.history.session_edits import FileEdit, SessionEdits
from ai_memory.history.target import Target
from ai_memory.sessions.commit_messages import subject_of
from ai_memory.sessions.events import Committed
from ai_memory.sessions.session import Session
from ai_memory.sessions.tasks import Task
from ai_memory_hooks.capture.policy import Policy

# Each file takes a few runs of git. Beyond this many, commits are shown as they were recorded.
_MOST_FILES = 20

ReadTask = tuple[Session, SessionEdits, Task]


def commits_by_task(tasks: list[ReadTask], checkout: Policy | None) -> dict[Task, list[CommitView]]:
    """Oldest first. `tasks` has the newest first, and those are followed through git first."""
    commits = {task: _recorded(task) for _, _, task in tasks}
    if not tasks or not checkout or not checkout.checkout.is_git:
        return commits
    hashes = [each["hash"] for own in commits.values() for each in own]
    since = min(session.started_at for session, _, _ in tasks)
    current = git_file.on_branch(checkout.folder, hashes, since - 1)
    to_follow: defaultdict[str, list[Change]] = defaultdict(list)
    for session, read, task in tasks:
        for edit in _one_edit_a_commit(read, task, current):
            to_follow[edit.path].append(change_of(session, read, edit, edit.path, session.worktree))
    for name, changes in list(to_follow.items())[:_MOST_FILES]:
        target = Target(changes[0].session.project, name, checkout)
        if not target.is_ignored(name):
            for task, entries in entries_for(target, [name], changes).items():
                commits[task] = _brought_up_to_date(commits[task], entries)
    return commits


def commits_in(entries: list[WhyEntry]) -> list[CommitView]:
    return _brought_up_to_date([], entries)


def _recorded(task: Task) -> list[CommitView]:
    # In a transcript, an amendment looks like a second commit with the same subject.
    by_subject: dict[str, Committed] = {subject_of(each.message): each for each in task.commits}
    return [{"hash": each.commit, "subject": subject} for subject, each in by_subject.items()]


def _one_edit_a_commit(read: SessionEdits, task: Task, current: set[str]) -> list[FileEdit]:
    """For each commit that is not on this branch, and for the edits that have no commit."""
    by_commit: dict[str, FileEdit] = {}
    for path in read.files_of(task):
        if path.endswith("/") or os.path.isabs(path):
            continue
        for edit in read.edits.get(path, ()):
            commit = edit.commits[0].commit if edit.commits else ""
            if edit.turn in task.turns and not edit.is_reverted and commit not in current:
                by_commit.setdefault(commit, edit)
    return list(by_commit.values())


def _brought_up_to_date(known: list[CommitView], entries: list[WhyEntry]) -> list[CommitView]:
    commits = list(known)
    for entry in reversed(entries):
        if not (current := entry["commit"]):
            continue
        forms = (current, entry["original_commit"] or current)
        view: CommitView = {"hash": current, "subject": entry["commit_subject"] or ""}
        places = [n for n, each in enumerate(commits) if _is_any_of(each["hash"], forms)]
        commits = [each for each in commits if not _is_any_of(each["hash"], forms)]
        commits.insert(places[0] if places else len(commits), view)
    return commits


def _is_any_of(start: str, hashes: tuple[str, ...]) -> bool:
    return any(each.startswith(start) for each in hashes)
