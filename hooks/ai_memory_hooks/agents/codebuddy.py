from ai_memory_hooks.agents.profile import (
    CORE_EVENTS,
    END_EVENT,
    HOOK_SPECIFIC_OUTPUT,
    Agent,
    Moment,
    Reply,
)
from ai_memory_hooks.agents.wiring import Hooks

AGENT = Agent(
    id="codebuddy",
    name="CodeBuddy",
    events=CORE_EVENTS | END_EVENT,
    reply=Reply(template=HOOK_SPECIFIC_OUTPUT, moments=(Moment.START, Moment.PROMPT), empty=""),
    fields={"cwd": ("cwd", "$CODEBUDDY_PROJECT_DIR")},
    folder="~/.codebuddy",
    program="codebuddy",
    hooks=Hooks("settings.json"),
)
