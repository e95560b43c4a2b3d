from ai_memory_hooks.agents.profile import (
    CORE_EVENTS,
    END_EVENT,
    HOOK_SPECIFIC_OUTPUT,
    Agent,
    Family,
    Moment,
    Reply,
)
from ai_memory_hooks.agents.wiring import Hooks, Mcp

AGENT = Agent(
    id="grok",
    name="Grok CLI",
    events=CORE_EVENTS | END_EVENT,
    # It discards what start and prompt hooks print, so a handoff comes with the first tool result.
    reply=Reply(template=HOOK_SPECIFIC_OUTPUT, moments=(Moment.TOOL,)),
    fields={
        "call": ("toolUseId", "tool_use_id"),
        "child_session": ("subagentType",),
        "input": ("toolInput", "tool_input"),
        "output": ("toolResult", "tool_response"),
        "reply": ("lastAssistantMessage", "last_assistant_message"),
    },
    tools={
        "runterminalcommand": Family.SHELL,
        "runterminalcmd": Family.SHELL,
        "searchreplace": Family.EDIT,
        "listdir": Family.SEARCH,
    },
    folder="$GROK_HOME|~/.grok",
    hooks=Hooks("hooks/ai-memory.json"),
    mcp=Mcp("config.toml", at=("mcp_servers",)),
    skills="skills",
)
