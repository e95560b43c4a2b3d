from ai_memory_hooks.agents.profile import Agent, Family, Moment, Reply
from ai_memory_hooks.agents.wiring import Hooks, Mcp

AGENT = Agent(
    id="hermes",
    name="Hermes Agent",
    events={
        "on_session_start": Moment.START,
        "pre_llm_call": Moment.PROMPT,
        "post_tool_call": Moment.TOOL,
        # Despite its name, this one ends a turn.
        "on_session_end": Moment.STOP,
        "on_session_finalize": Moment.END,
    },
    reply=Reply(template='{"context":$TEXT}', moments=(Moment.PROMPT,)),
    fields={
        "cwd": ("$TERMINAL_CWD", "cwd"),
        "prompt": ("extra.user_message",),
        "output": ("extra.result.{}", "extra.result", "tool_response"),
        "exit_code": ("extra.result.{}.exit_code",),
    },
    tools={
        "terminal": Family.SHELL,
        "patch": Family.EDIT,
        "searchfiles": Family.SEARCH,
        "todo": Family.PLAN,
    },
    refine=lambda moment, payload: (
        None if (payload.get("extra") or {}).get("platform") == "subagent" else moment
    ),
    named_only=True,
    folder="$HERMES_HOME|win32:$LOCALAPPDATA/hermes|~/.hermes",
    hooks=Hooks("config.yaml", grouped=False, handler={"command": "$COMMAND", "timeout": 20}),
    mcp=Mcp("config.yaml", at=("mcp_servers",)),
    skills="skills",
    next_step="Hermes asks you to approve each new hook, once in each of its profiles.",
)
