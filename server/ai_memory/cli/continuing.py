"""What the commands that start an agent in a workstream share."""

import os
from datetime import datetime
from typing import NoReturn

from ai_memory.contract.workstreams import WorkstreamView
from ai_memory.workstreams import launch
from ai_memory.workstreams.child import exit_like
from ai_memory.workstreams.runner import Request, run_in, tell
from ai_memory.workstreams.store import Workstream, Workstreams
from ai_memory_hooks.errors import NotFoundError


def go_on(
    workstreams: Workstreams, workstream: Workstream, agent_name: str | None, *, fresh: bool
) -> NoReturn:
    """Run an agent where the workstream last ran, from wherever we are."""
    cwd = workstream.cwd if os.path.isdir(workstream.cwd) else workstream.worktree
    if not os.path.isdir(cwd):
        raise NotFoundError(
            f"The checkout {cwd} is gone.", remedy="Pick another with `ai-memory resume`."
        )
    agent = launch.agent_to_run(agent_name or workstream.agent)
    os.chdir(cwd)
    tell(f"{agent.name} continues {workstream.name!r} in {cwd}")
    exit_like(run_in(workstreams, workstream, Request(agent, cwd, fresh=fresh)))


def row(view: WorkstreamView) -> str:
    when = datetime.fromisoformat(view["last_at"]).astimezone()
    line = f"{when:%b %d %H:%M}  {view['project']} / {view['name']}  {view['agent_name']}"
    if view["running"]:
        line += " (running)"
    if view["title"]:
        line += f": {view['title']}"
    return line
