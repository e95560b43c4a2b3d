"""Tools that tell why code is as it is, and what was done when."""

import re

from pydantic import Field

from ai_memory.api.history_target import checkout_of, target_of
from ai_memory.api.mcp.caller import ToolCaller
from ai_memory.api.mcp.tool import Effect, InProject, tool
from ai_memory.common.json_object import Json
from ai_memory.contract.history import LoggedSession, WhyEntry
from ai_memory.history.log import file_log, project_log, span_of
from ai_memory.history.target import Target
from ai_memory.history.why import why
from ai_memory.projects.project import Project

_WITH_LINE = re.compile(r"(.+):(\d{1,9})")
_ENTRY_FIELDS = (
    "date agent session_id request in_reply_to reason commit commit_subject link page".split()
)
_MOST_FILES = 8


class WhyArguments(InProject):
    file: str = Field(description="From the repository's root.")
    line: int | None = None
    limit: int = Field(5, ge=1, le=50)


@tool(Effect.READS, recalls=True)
def memory_why(caller: ToolCaller, args: WhyArguments) -> Json:
    """Why a file or line is as it is: the request, reason and commit of each change."""
    file, line = args.file, args.line
    if line is None and (both := _WITH_LINE.fullmatch(file)):
        file, line = both[1], int(both[2])
    target = _target(caller, caller.project(args.workspace, args.project), file)
    caller.engine.recording.catch_up(target.project)
    answer = why(caller.engine.recording, target, line, args.limit)
    return {
        "scope": target.project.scope,
        **answer,
        "entries": [_brief_entry(each) for each in answer["entries"]],
        "candidates": [_brief_entry(each) for each in answer["candidates"]],
    }


class LogArguments(InProject):
    since: str | None = Field(None, description="Such as 7d or 2026-03-01.")
    until: str | None = None
    file: str | None = None
    limit: int = Field(5, ge=1, le=50)


@tool(Effect.READS, recalls=True)
def memory_log(caller: ToolCaller, args: LogArguments) -> Json:
    """What past sessions did, newest first: tasks, files and commits."""
    engine, project = caller.engine, caller.project(args.workspace, args.project)
    span = span_of(args.since, args.until, engine.clock())
    engine.recording.catch_up(project)
    if args.file:
        log = file_log(engine.recording, _target(caller, project, args.file), span, args.limit)
    else:
        checkout = checkout_of(engine, project, _root(caller))
        log = project_log(engine.recording, project, checkout, span, args.limit, engine.folder.root)
    sessions = [_brief_session(each) for each in log["sessions"]]
    return {"scope": project.scope, "sessions": sessions, "has_more": log["has_more"]}


def _target(caller: ToolCaller, project: Project, file: str) -> Target:
    return target_of(caller.engine, project, _root(caller), file)


def _root(caller: ToolCaller) -> str | None:
    return caller.place().worktree if caller.own_project else None


def _brief_entry(entry: WhyEntry) -> Json:
    return {key: value for key, value in entry.items() if key in _ENTRY_FIELDS}


def _brief_session(session: LoggedSession) -> Json:
    tasks = [
        {
            "date": task["date"],
            "title": task["title"],
            "files": task["files"][:_MOST_FILES],
            "commits": task["commits"],
        }
        for task in session["tasks"]
    ]
    names = {"session_id": session["session_id"], "agent": session["agent"]}
    return {**names, "page": session["page"], "tasks": tasks}


TOOLS = (memory_why, memory_log)
