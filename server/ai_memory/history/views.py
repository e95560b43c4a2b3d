"""Changes and commits as the API shows them."""

from ai_memory.contract.history import GitCommitView, WhyEntry
from ai_memory.history.git_file import FileCommit
from ai_memory.history.linking import Linked
from ai_memory.history.past_sessions import Change
from ai_memory.history.reasons import opening_of, reason_for, what_it_answered
from ai_memory.recording.views import timestamp
from ai_memory.sessions.commit_messages import subject_of
from ai_memory.sessions.tasks import Task
from ai_memory_hooks.agents import agent_name


def request_of(task: Task) -> str:
    return opening_of(task.request.prompt)


def entry_view(change: Change, linked: Linked, current: FileCommit | None) -> WhyEntry:
    """`current` is the commit on this branch that holds the change, if there is one."""
    first_hash, first_message = None, ""
    if linked.commit and linked.link != "message":
        first_hash, first_message = linked.commit.hash, linked.commit.message
    elif linked.recorded:
        first_hash, first_message = linked.recorded.commit, linked.recorded.message
    reason = reason_for(change, first_message)
    session = change.session
    entry: WhyEntry = {
        "title": change.task.title,
        "request": request_of(change.task),
        "in_reply_to": what_it_answered(change.task),
        "reason": reason.text if reason else None,
        "reason_from": reason.source if reason else None,
        "date": timestamp(change.edit.at),
        "file": change.name,
        "commit": first_hash,
        "commit_subject": subject_of(first_message) or None,
        "original_commit": None,
        "on_this_branch": False if linked.commit else None,
        "link": linked.link,
        "page": change.page,
        "agent": session.agent,
        "agent_name": agent_name(session.agent),
        "session": session.key,
        "session_id": session.session_id,
        "workspace": session.project.workspace,
        "project": session.project.name,
        "worktree": session.worktree,
    }
    if current:
        entry["commit"], entry["commit_subject"] = current.hash, current.subject
        entry["on_this_branch"] = True
        if first_hash and not current.hash.startswith(first_hash):
            entry["original_commit"] = first_hash
    return entry


def git_commit_view(commit: FileCommit | None) -> GitCommitView | None:
    if not commit:
        return None
    return {
        "hash": commit.hash,
        "subject": commit.subject,
        "author": commit.author,
        "date": timestamp(commit.authored_at),
    }
