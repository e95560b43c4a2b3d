from ai_memory_hooks.agents.profile import CORE_EVENTS, HOOK_SPECIFIC_OUTPUT, Agent, Moment, Reply
from ai_memory_hooks.agents.wiring import Hooks, Mcp

AGENT = Agent(
    id="workbuddy",
    name="WorkBuddy",
    events=CORE_EVENTS,
    reply=Reply(template=HOOK_SPECIFIC_OUTPUT, moments=(Moment.START, Moment.PROMPT), empty=""),
    folder="~/.workbuddy",
    hooks=Hooks("settings.json"),
    mcp=Mcp("mcp.json"),
    skills="skills",
    next_step="In WorkBuddy's connector settings, trust the ai-memory server.",
)
