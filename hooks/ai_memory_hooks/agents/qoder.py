from ai_memory_hooks.agents.profile import (
    CORE_EVENTS,
    END_EVENT,
    FAILURE_EVENT,
    HOOK_SPECIFIC_OUTPUT,
    Agent,
    Moment,
    Reply,
)
from ai_memory_hooks.agents.wiring import Hooks, Mcp

AGENT = Agent(
    id="qoder",
    name="Qoder",
    events=CORE_EVENTS | FAILURE_EVENT | END_EVENT,
    reply=Reply(template=HOOK_SPECIFIC_OUTPUT, moments=(Moment.START, Moment.PROMPT), empty=""),
    fields={"cwd": ("cwd", "$QODER_PROJECT_DIR")},
    folder="~/.qoder",
    program="qodercli",
    hooks=Hooks("settings.json"),
    mcp=Mcp("settings.json"),
)
