"""It posts to the server by itself, so there is nothing to install."""

from ai_memory_hooks.agents.profile import CORE_EVENTS, END_EVENT, PLUGIN_REPLY, Agent

AGENT = Agent(
    id="grizzybot",
    name="GrizzyBot",
    events=CORE_EVENTS | END_EVENT,
    reply=PLUGIN_REPLY,
    skills=None,
)
