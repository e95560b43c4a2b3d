from ai_memory_hooks.agents.profile import PLUGIN_EVENTS, PLUGIN_REPLY, Agent, Family
from ai_memory_hooks.agents.wiring import Plugin

AGENT = Agent(
    id="pi",
    name="pi",
    events=PLUGIN_EVENTS,
    reply=PLUGIN_REPLY,
    tools={"find": Family.SEARCH},
    output_frame=r"\A\(no output\)|\n*Command exited with code \d+\Z",
    exit_code=r"Command exited with code (\d+)\Z",
    headless_arguments=("-p", "--print"),
    folder="$PI_CODING_AGENT_DIR|~/.pi/agent",
    # It has no MCP client, so the plugin gives it the tools.
    hooks=Plugin("extensions/ai-memory.js", source="pi.js", rust_names=("ai-memory-pi.ts",)),
    tested_with="0.73.1",
)
