from ai_memory_hooks.agents.profile import HOOK_SPECIFIC_OUTPUT, Agent, Moment, Reply

AGENT = Agent(
    id="codex",
    name="Codex",
    events={
        "SessionStart": Moment.START,
        "UserPromptSubmit": Moment.PROMPT,
        "PostToolUse": Moment.TOOL,
        "Stop": Moment.STOP,
        "Interrupt": Moment.INTERRUPT,
        "SessionEnd": Moment.END,
    },
    reply=Reply(template=HOOK_SPECIFIC_OUTPUT),
    exit_code_in_transcript=True,
    headless_arguments=("exec",),
)
