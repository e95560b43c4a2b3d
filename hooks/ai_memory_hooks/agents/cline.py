from ai_memory_hooks.agents.profile import NO_REPLY, Agent, Family, Moment
from ai_memory_hooks.agents.wiring import HookScripts, Mcp

AGENT = Agent(
    id="cline",
    name="Cline CLI",
    events={
        "TaskStart": Moment.START,
        "TaskResume": Moment.START,
        "UserPromptSubmit": Moment.PROMPT,
        "PostToolUse": Moment.TOOL,
        "TaskComplete": Moment.STOP,
        "TaskCancel": Moment.INTERRUPT,
        "TaskError": Moment.API_ERROR,
        "SessionShutdown": Moment.END,
    },
    # Its start hooks run detached, so what they print is never read.
    reply=NO_REPLY,
    fields={
        "prompt": ("userPromptSubmit.prompt", "prompt"),
        "tool": ("postToolUse.toolName", "tool_name"),
        "input": ("postToolUse.parameters", "tool_input"),
        "output": ("postToolUse.result", "tool_response"),
    },
    tools={
        "executecommand": Family.SHELL,
        "runcommands": Family.SHELL,
        "readfiles": Family.READ,
        "writetofile": Family.EDIT,
        "replaceinfile": Family.EDIT,
        "editor": Family.EDIT,
        "searchfiles": Family.SEARCH,
        "searchcodebase": Family.SEARCH,
        "listfiles": Family.SEARCH,
    },
    folder="~/.cline",
    program="cline",
    hooks=HookScripts("hooks"),
    mcp=Mcp("$CLINE_MCP_SETTINGS_PATH|data/settings/cline_mcp_settings.json"),
    next_step="Cline runs no hooks in yolo mode.",
)
