from ai_memory_hooks.agents.kiro_cli import AGENT as KIRO
from ai_memory_hooks.agents.profile import CORE_EVENTS, Agent
from ai_memory_hooks.agents.wiring import COMMAND, Hooks

AGENT = Agent(
    id="kiro-cli-v3",
    name="Kiro CLI 3",
    events=CORE_EVENTS,
    reply=KIRO.reply,
    variant_of=KIRO.id,
    named_only=True,
    folder=KIRO.folder,
    hooks=Hooks(
        "hooks/ai-memory.json",
        one_list=True,
        grouped=False,
        handler={
            "name": "ai-memory-$MOMENT",
            "trigger": "$EVENT",
            "action": COMMAND,
            "timeout": 10,
            "enabled": True,
        },
        requires={"version": "v1"},
    ),
    mcp=KIRO.mcp,
)
