"""What the user can do with a handoff, from a notification, the menu or the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ai_memory.contract.handoffs import HandoffAction, HandoffDetail, HandoffView
from ai_memory_desktop.context import Context
from ai_memory_desktop.tasks import Job, in_thread
from ai_memory_desktop.wording import holder, is_claimable, is_mine, outlook
from ai_memory_desktop.workstream_actions import run_for_handoff
from ai_memory_hooks.agents.profile import Agent
from ai_memory_hooks.errors import ConflictError, UserError

CLAIM = "Claim"
CONTINUE = "Continue in "
COPY = "Copy as prompt"
EDIT = "Open in editor"


def actions_for(context: Context, handoff: HandoffView) -> dict[str, Callable[[], object]]:
    """By name, those that its state allows."""
    jobs: dict[str, Callable[[Context, str], Job]] = {}
    if is_claimable(handoff):
        jobs[CLAIM] = claim_and_show
    # A teammate's handoff may be for a project of which no checkout is known here.
    if handoff["worktree"] and (is_claimable(handoff) or is_mine(handoff)):
        for agent in context.state.agents:
            jobs[CONTINUE + agent.name] = partial(_continue_in, agent)
    jobs |= {COPY: _copy_as_prompt, EDIT: _open_in_editor}
    if handoff["state"] == "claimed":
        jobs["Release"] = partial(_change, "release")
    elif is_claimable(handoff):
        jobs["Dismiss"] = partial(_change, "dismiss")

    def start(job: Callable[[Context, str], Job]) -> None:
        context.tasks.start(job(context, handoff["id"]))

    return {name: partial(start, job) for name, job in jobs.items()}


async def claim_and_show(context: Context, handoff_id: str) -> None:
    try:
        await _claim(context, handoff_id)
    finally:
        context.show("handoffs", handoff_id)


async def _claim(context: Context, handoff_id: str) -> HandoffDetail:
    try:
        return await _change("claim", context, handoff_id)
    except ConflictError as error:
        handoff = await _read(context, handoff_id)
        if is_mine(handoff):
            return handoff
        if handoff["claimed_by_session"]:
            problem = f"A {holder(handoff)} session got there first."
        elif handoff["state"] == "claimed":
            problem = f"{holder(handoff)} got there first."
        else:
            problem = f"That handoff is closed. {outlook(handoff)}"
        raise ConflictError(problem, remedy="You can still read and copy it.") from error


async def _continue_in(agent: Agent, context: Context, handoff_id: str) -> None:
    if not await in_thread(_is_connected, agent, context.folder.root):
        context.show("agents")
        raise UserError(
            f"{agent.name} is not connected, so it would not receive the handoff.",
            remedy="Connect it, then try again.",
        )
    # A session gets the newest of the user's claims in its checkout, so make this the newest.
    if is_mine(await _read(context, handoff_id)):
        await _change("release", context, handoff_id)
    handoff = await _claim(context, handoff_id)
    await run_for_handoff(context, handoff, agent)
    checkout = Path(handoff["worktree"])
    context.tell(f"{agent.name} is starting in {checkout.name}, and receives this handoff.")


def _is_connected(agent: Agent, data_dir: Path) -> bool:
    from ai_memory_hooks.install import connect

    return any(c.connected for c in connect.connections(data_dir) if c.agent.id == agent.id)


async def _copy_as_prompt(context: Context, handoff_id: str) -> None:
    handoff = await _read(context, handoff_id)
    context.copy(handoff["prompt"])
    if is_claimable(handoff) or is_mine(handoff):
        await _change("take-up", context, handoff_id)
    context.tell("Copied. Paste it into any agent.")


async def _open_in_editor(context: Context, handoff_id: str) -> None:
    handoff = await _read(context, handoff_id)
    context.open_file(*next(iter(places_in(handoff)), (Path(handoff["worktree"]), None)))


def places_in(handoff: HandoffDetail) -> list[tuple[Path, int | None]]:
    """Failing lines, then changed files. An error's text can name any path, so only its own."""
    checkout = Path(handoff["worktree"]).resolve()
    named: list[tuple[str, int | None]] = []
    named += [(place["file"], place["line"]) for place in handoff["locations"]]
    named += [(file, None) for file in handoff["files"]]
    found = ((Path(file).resolve(), line) for file, line in named)
    return [(f, n) for f, n in dict.fromkeys(found) if f.is_relative_to(checkout) and f.is_file()]


async def _read(context: Context, handoff_id: str) -> HandoffDetail:
    return await context.api.call(lambda client: client.handoffs.show(handoff_id))


async def _change(action: HandoffAction, context: Context, handoff_id: str) -> HandoffDetail:
    return await context.api.call(lambda client: client.handoffs.change(handoff_id, action))
