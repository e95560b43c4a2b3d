from ai_memory_hooks.agents.profile import (
    CORE_EVENTS,
    END_EVENT,
    FAILURE_EVENT,
    HOOK_SPECIFIC_OUTPUT,
    Agent,
    Moment,
    Reply,
)
from ai_memory_hooks.agents.wiring import COMMAND, TYPED_STDIO, Hooks, Mcp

AGENT = Agent(
    id="muse",
    name="Muse Code",
    events=CORE_EVENTS | FAILURE_EVENT | END_EVENT,
    reply=Reply(template=HOOK_SPECIFIC_OUTPUT, moments=(Moment.START, Moment.PROMPT), empty=""),
    folder="$XDG_CONFIG_HOME/muse|~/.config/muse",
    hooks=Hooks(
        "settings.json", handler={**COMMAND, "timeout": 30}, requires={"schema_version": 1}
    ),
    mcp=Mcp(
        "settings.json",
        entry={**TYPED_STDIO, "mode": "optional"},
        other_spelling=("mcp_servers",),
        requires={"schema_version": 1},
    ),
)
