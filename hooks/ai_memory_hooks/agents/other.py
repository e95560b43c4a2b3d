"""Any client with no profile of its own that posts events to the server."""

from ai_memory_hooks.agents.profile import CORE_EVENTS, END_EVENT, PLUGIN_REPLY, Agent

AGENT = Agent(
    id="other",
    name="Another agent",
    events=CORE_EVENTS | END_EVENT,
    reply=PLUGIN_REPLY,
    fields={"prompt": ("prompt", "message", "text")},
    skills=None,
)
