"""Finds our marketplace plugin in an agent's settings, where it doubles what `setup` installs."""

from ai_memory_hooks.agents.profile import Agent
from ai_memory_hooks.install import documents, places
from ai_memory_hooks.install.choices import SERVER_NAME
from ai_memory_hooks.install.plan import read_if_present

# For each agent: its table of plugins, and the files that may hold it, the deciding one last.
_TABLES = {
    "claude-code": (
        "enabledPlugins",
        ("settings.json", "./.claude/settings.json", "./.claude/settings.local.json"),
    ),
    "codex": ("plugins", ("config.toml",)),
}
REMOVE_COMMANDS = {"claude-code": "claude plugin uninstall", "codex": "codex plugin remove"}


def enabled_plugin(agent: Agent) -> str | None:
    """The plugin's name, as the agent's own commands take it."""
    if agent.id not in _TABLES:
        return None
    table, files = _TABLES[agent.id]
    plugins: dict[str, object] = {}
    for file in files:
        for path in places.locate(agent, file):
            plugins |= documents.parse(path, read_if_present(path)).expect((table,), dict)
    for name, entry in plugins.items():
        is_enabled = entry.get("enabled", True) if isinstance(entry, dict) else entry
        if name.partition("@")[0] == SERVER_NAME and is_enabled:
            return name
    return None
