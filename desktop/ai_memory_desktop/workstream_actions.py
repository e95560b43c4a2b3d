"""Starts agents through `ai-memory run`, so that they resume and are closed properly."""

from pathlib import Path

from ai_memory.contract.handoffs import HandoffView
from ai_memory.contract.workstreams import WorkstreamView
from ai_memory.openers import terminals
from ai_memory_desktop.context import Context
from ai_memory_desktop.tasks import in_thread
from ai_memory_hooks.agents.profile import Agent
from ai_memory_hooks.program import own_command


async def continue_workstream(context: Context, workstream: WorkstreamView, agent: Agent) -> None:
    await _open(context, workstream["worktree"], "continue", "--id", workstream["id"], agent.id)
    context.tell(f"{agent.name} is starting in {Path(workstream['worktree']).name}.")


async def run_for_handoff(context: Context, handoff: HandoffView, agent: Agent) -> None:
    """In the workstream that left the handoff, else the default one; if that is held, a new one."""
    answer = await context.api.call(lambda client: client.workstreams.find(cwd=handoff["worktree"]))
    here = answer["workstreams"]
    name = next(
        (each["name"] for each in here if handoff["session"] in each["sessions"]), "default"
    )
    if any(each["running"] and each["name"] == name for each in here):
        name = f"handoff-{handoff['id']}"
    await _open(context, handoff["worktree"], "run", f"--workstream={name}", "--or-new", agent.id)


async def _open(context: Context, checkout: str, *arguments: str) -> None:
    program, *own = own_command(str(context.folder.root))
    terminal = context.state.settings.terminal
    await in_thread(
        terminals.run_in_terminal, program, Path(checkout), terminal, [*own, *arguments]
    )
