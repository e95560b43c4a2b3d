from ai_memory_hooks.agents.profile import HOOK_SPECIFIC_OUTPUT, Agent, Family, Moment, Reply
from ai_memory_hooks.agents.wiring import STDIO, Hooks, Mcp

AGENT = Agent(
    id="command-code",
    name="Command Code",
    events={"SessionStart": Moment.START, "PostToolUse": Moment.TOOL, "Stop": Moment.STOP},
    reply=Reply(template=HOOK_SPECIFIC_OUTPUT, moments=(Moment.START,)),
    tools={"shellcommand": Family.SHELL, "editfile": Family.EDIT},
    folder="~/.commandcode",
    program="cmdc",
    hooks=Hooks("settings.json"),
    mcp=Mcp("mcp.json", entry={"transport": "stdio", "enabled": True, **STDIO}),
)
