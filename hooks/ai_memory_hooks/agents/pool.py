from ai_memory_hooks.agents.profile import CORE_EVENTS, NO_REPLY, Agent
from ai_memory_hooks.agents.wiring import Hooks

AGENT = Agent(
    id="pool",
    name="Poolside",
    events=CORE_EVENTS,
    reply=NO_REPLY,
    hooks=Hooks(
        "./.poolside/settings.yaml",
        grouped=False,
        handler={"name": "ai-memory-$MOMENT", "matcher": "*", "command": "$COMMAND", "timeout": 20},
    ),
)
