"""What a hook prints for its agent."""

from ai_memory_hooks import quick_json
from ai_memory_hooks.agents.profile import Agent


def render_reply(agent: Agent, moment: str | None, text: str) -> str:
    if not text:
        return agent.reply.empty
    if agent.reply.template is None:
        return text
    event = next((name for name, meaning in agent.events.items() if meaning == moment), "")
    template = agent.reply.template.replace("$EVENT", quick_json.dumps(event))
    return template.replace("$TEXT", quick_json.dumps(text))
