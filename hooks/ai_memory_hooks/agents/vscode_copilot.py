from ai_memory_hooks.agents.profile import (
    CORE_EVENTS,
    HOOK_SPECIFIC_OUTPUT,
    Agent,
    Family,
    Moment,
    Reply,
)
from ai_memory_hooks.agents.wiring import TYPED_STDIO, Mcp

AGENT = Agent(
    id="vscode-copilot",
    name="VS Code",
    # It has no hooks of ours, but runs those of Claude Code if they are there.
    events=CORE_EVENTS,
    reply=Reply(template=HOOK_SPECIFIC_OUTPUT, moments=(Moment.START,)),
    tools={
        "runinterminal": Family.SHELL,
        "createfile": Family.EDIT,
        "replacestringinfile": Family.EDIT,
        "listdir": Family.SEARCH,
        "filesearch": Family.SEARCH,
    },
    folder=(
        "darwin:~/Library/Application Support/Code/User|win32:$APPDATA/Code/User"
        "|$XDG_CONFIG_HOME/Code/User|~/.config/Code/User"
    ),
    mcp=Mcp("mcp.json", project_place="./.vscode/mcp.json", at=("servers",), entry=TYPED_STDIO),
)
