from ai_memory_hooks.agents.profile import HOOK_SPECIFIC_OUTPUT, Agent, Moment, Reply
from ai_memory_hooks.agents.wiring import HTTP, Hooks, Mcp

AGENT = Agent(
    id="gemini-cli",
    name="Gemini CLI",
    events={
        "SessionStart": Moment.START,
        "BeforeAgent": Moment.PROMPT,
        "AfterTool": Moment.TOOL,
        "AfterAgent": Moment.STOP,
        "SessionEnd": Moment.END,
    },
    reply=Reply(template=HOOK_SPECIFIC_OUTPUT, lost_after_clear=True),
    output_frame=(
        r"\A(<untrusted_context>\n)?(Output: (\(empty\))?)?"
        r"|(?m:^(Exit Code: \d+|Process Group PGID: .*|</untrusted_context>)$)"
    ),
    exit_code=r"(?m)^Exit Code: (\d+)$",
    headless_arguments=("-p", "--prompt"),
    folder="$GEMINI_CLI_HOME/.gemini|~/.gemini",
    program="gemini",
    hooks=Hooks(
        "settings.json", windows_shell="powershell", off_when={"hooksConfig.enabled": False}
    ),
    mcp=Mcp("settings.json", remote_entry=HTTP),
    next_step="Gemini CLI runs hooks and MCP servers only in folders that you have trusted.",
    tested_with="0.72.0",
)
