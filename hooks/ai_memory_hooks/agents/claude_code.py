from ai_memory_hooks.agents.profile import HOOK_SPECIFIC_OUTPUT, Agent, Moment, Reply

AGENT = Agent(
    id="claude-code",
    name="Claude Code",
    events={
        "SessionStart": Moment.START,
        "UserPromptSubmit": Moment.PROMPT,
        "PostToolUse": Moment.TOOL,
        "PostToolUseFailure": Moment.TOOL_FAILED,
        "Stop": Moment.STOP,
        "StopFailure": Moment.API_ERROR,
        "PostCompact": Moment.COMPACTED,
        "SessionEnd": Moment.END,
    },
    reply=Reply(template=HOOK_SPECIFIC_OUTPUT),
    output_frame=r"\AExit code \d+\n?",
    exit_code=r"\AExit code (\d+)",
    headless_arguments=("-p", "--print"),
)
