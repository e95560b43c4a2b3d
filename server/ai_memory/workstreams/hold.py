"""One runner per workstream. The hold is a file lock, which the system frees at any death."""

from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from filelock import FileLock, Timeout

from ai_memory.workstreams.store import Run, Workstream, Workstreams
from ai_memory_hooks.agents import agent_name
from ai_memory_hooks.errors import ConflictError


@contextmanager
def hold(workstreams: Workstreams, workstream: Workstream) -> Iterator[None]:
    lock = FileLock(workstreams.folder.run / f"workstream-{workstream.id}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise _busy(workstream) from None
    try:
        # A runner that was killed may have left its agent at work.
        if is_running(workstreams.get(workstream.id)):
            raise _busy(workstream)
        yield
    finally:
        lock.release()


def is_running(workstream: Workstream) -> bool:
    return any(map(_is_alive, workstream.runs))


def _is_alive(run: Run) -> bool:
    if not run.process or run.ended_at:
        return False
    try:
        agent = psutil.Process(run.process[0])
        return abs(agent.create_time() - run.process[1]) < 1 and agent.status() != "zombie"
    except psutil.Error:
        return False


def _busy(workstream: Workstream) -> ConflictError:
    agent = agent_name(workstream.agent) or "An agent"
    pids = "".join(f" (pid {r.process[0]})" for r in workstream.runs if r.process and _is_alive(r))
    return ConflictError(
        f"{agent}{pids} is already running in the workstream {workstream.name!r}.",
        remedy="Quit it, or work beside it with `ai-memory run --new NAME AGENT`.",
    )
