from ai_memory_hooks.agents.profile import (
    CORE_EVENTS,
    END_EVENT,
    FAILURE_EVENT,
    Agent,
    Family,
    Moment,
    Reply,
)
from ai_memory_hooks.agents.wiring import Hooks, Mcp

AGENT = Agent(
    id="kimi-code",
    name="Kimi Code",
    events=CORE_EVENTS | FAILURE_EVENT | END_EVENT,
    reply=Reply(template=None, moments=(Moment.PROMPT,), empty=""),
    tools={"strreplacefile": Family.EDIT, "settodolist": Family.PLAN, "todolist": Family.PLAN},
    folder="$KIMI_CODE_HOME|~/.kimi-code",
    program="kimi",
    # A key that it does not know, even `type`, breaks its whole configuration.
    hooks=Hooks(
        "config.toml",
        one_list=True,
        grouped=False,
        handler={"event": "$EVENT", "command": "$COMMAND"},
    ),
    mcp=Mcp("mcp.json", flavor="moonshot"),
)
