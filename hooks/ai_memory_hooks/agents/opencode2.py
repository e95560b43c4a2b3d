from ai_memory_hooks.agents.open_code import AGENT as OPENCODE
from ai_memory_hooks.agents.profile import PLUGIN_EVENTS, PLUGIN_REPLY, Agent
from ai_memory_hooks.agents.wiring import Mcp

AGENT = Agent(
    id="opencode2",
    name="OpenCode 2",
    events=PLUGIN_EVENTS,
    reply=PLUGIN_REPLY,
    variant_of=OPENCODE.id,
    named_only=True,
    folder=OPENCODE.folder,
    # One plugin serves both versions.
    hooks=OPENCODE.hooks,
    mcp=Mcp(
        "opencode.json*c|opencode.json",
        at=("mcp", "servers"),
        entry={"type": "local", "command": "$ARGV"},
    ),
)
