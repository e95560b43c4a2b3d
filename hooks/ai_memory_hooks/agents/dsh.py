from ai_memory_hooks.agents.profile import CORE_EVENTS, NO_REPLY, Agent
from ai_memory_hooks.agents.wiring import Hooks

AGENT = Agent(
    id="dsh",
    name="DeepSeek Harness",
    events=CORE_EVENTS,
    reply=NO_REPLY,
    named_only=True,
    folder="$DSH_HOME|~/.dsh",
    hooks=Hooks("ai-memory-hooks.json"),
    next_step=(
        "In your dsh profile, add the plugin @deepseek-ai/dsh-hooks-claude-code, with the path "
        "of ai-memory-hooks.json as its `config.configPath`."
    ),
)
