from ai_memory_hooks.agents.profile import (
    CORE_EVENTS,
    END_EVENT,
    HOOK_SPECIFIC_OUTPUT,
    Agent,
    Family,
    Moment,
    Reply,
)
from ai_memory_hooks.agents.wiring import HTTP, TYPED_STDIO, Hooks, Mcp

AGENT = Agent(
    id="droid",
    name="Factory Droid",
    events=CORE_EVENTS | END_EVENT,
    reply=Reply(template=HOOK_SPECIFIC_OUTPUT, moments=(Moment.START,)),
    tools={"execute": Family.SHELL},
    folder="~/.factory",
    program="droid",
    hooks=Hooks("hooks.json", at=(), displaces="settings.json"),
    mcp=Mcp("mcp.json", entry=TYPED_STDIO, remote_entry=HTTP),
)
