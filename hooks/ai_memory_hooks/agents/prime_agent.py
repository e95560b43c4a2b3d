from ai_memory_hooks.agents.profile import NO_REPLY, Agent
from ai_memory_hooks.agents.wiring import Entry, Mcp

_ENTRY: Entry = {"type": "http", "url": "$URL", "bearerTokenEnvVar": "AI_MEMORY_AUTH_TOKEN"}

AGENT = Agent(
    id="prime-agent",
    name="Prime Agent",
    events={},
    reply=NO_REPLY,
    folder="$PRIME_AGENT_CODING_AGENT_DIR|~/.prime/agent",
    mcp=Mcp(
        "settings.json",
        entry=_ENTRY,
        remote_entry=_ENTRY,
    ),
    next_step="Prime Agent needs a running server, and its token in AI_MEMORY_AUTH_TOKEN.",
)
