from ai_memory_hooks.agents.profile import NO_REPLY, Agent, Family, Moment
from ai_memory_hooks.agents.wiring import STDIO, TYPED_STDIO, Hooks, Mcp

AGENT = Agent(
    id="zero",
    name="Zero",
    events={"sessionStart": Moment.START, "afterTool": Moment.TOOL, "sessionEnd": Moment.END},
    reply=NO_REPLY,
    tools={"editfile": Family.EDIT},
    folder="~/.config/zero",
    hooks=Hooks(
        "hooks.json",
        one_list=True,
        grouped=False,
        handler={
            "id": "ai-memory-$MOMENT",
            "name": "ai-memory",
            "event": "$EVENT",
            **STDIO,
            "enabled": True,
        },
        off_when={"enabled": False},
        requires={"enabled": True},
    ),
    mcp=Mcp("config.json", at=("mcp", "servers"), entry=TYPED_STDIO),
    next_step=(
        "Zero's sandbox blocks the hooks until `additionalWriteRoots` holds the data folder, "
        'and the tools until `sandbox.network` is "allow".'
    ),
)
