"""Write a plugin marketplace for Claude Code and Codex, from their profiles.

Publish the folder as a git repository. Its plugins run the `ai-memory` that is on the PATH.
"""

import argparse
import json
import shlex
import shutil
import tomllib
from pathlib import Path

import ai_memory_resources
from ai_memory_hooks import __version__
from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.agents.profile import Agent
from ai_memory_hooks.agents.wiring import Hooks
from ai_memory_hooks.install.choices import SERVER_NAME
from ai_memory_hooks.install.parts.part import fill, without_shell
from ai_memory_hooks.locations import APP_NAME

CHECKOUT = Path(__file__).resolve().parents[2]
SKILLS = Path(ai_memory_resources.__file__).with_name("skills")
DESCRIPTION = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"][
    "description"
]
PLUGIN = {"name": SERVER_NAME, "version": __version__, "description": DESCRIPTION}


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n")


def write_plugin(out: Path, agent: Agent, manifest_folder: str, owner: str) -> str:
    """Return the plugin's folder, as a marketplace names it."""
    assert isinstance(agent.hooks, Hooks) and agent.mcp
    source = f"./plugins/{agent.id}"
    hooks = {}
    for event, moment in agent.events.items():
        command = shlex.join(["ai-memory", "hook", "--agent", agent.id, "--event", moment])
        handler = agent.hooks.handler | agent.hooks.extras.get(event, {})
        hooks[event] = [{"hooks": [fill(handler, {"COMMAND": command})]}]
    bridge = fill(agent.mcp.entry, without_shell(["ai-memory", "mcp-bridge", "--agent", agent.id]))

    folder = out / source
    write_json(folder / manifest_folder / "plugin.json", PLUGIN | {"author": {"name": owner}})
    write_json(folder / "hooks" / "hooks.json", {"hooks": hooks})
    write_json(folder / ".mcp.json", {"mcpServers": {SERVER_NAME: bridge}})
    shutil.copytree(SKILLS, folder / "skills", dirs_exist_ok=True)
    return source


def write_for_claude_code(out: Path, owner: str) -> None:
    source = write_plugin(out, find_agent("claude-code"), ".claude-plugin", owner)
    marketplace = {
        "name": APP_NAME,
        "description": DESCRIPTION,
        "owner": {"name": owner},
        "plugins": [PLUGIN | {"source": source}],
    }
    write_json(out / ".claude-plugin" / "marketplace.json", marketplace)


def write_for_codex(out: Path, owner: str) -> None:
    source = write_plugin(out, find_agent("codex"), ".codex-plugin", owner)
    entry = {
        "name": SERVER_NAME,
        "source": {"source": "local", "path": source},
        "policy": {"installation": "AVAILABLE", "authentication": "ON_INSTALL"},
        "category": "Productivity",
    }
    write_json(out / ".agents/plugins/marketplace.json", {"name": APP_NAME, "plugins": [entry]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--owner", required=True, help="the name of whoever publishes it")
    parser.add_argument("--out", type=Path, default=CHECKOUT / "dist" / "marketplace")
    options = parser.parse_args()
    write_for_claude_code(options.out, options.owner)
    write_for_codex(options.out, options.owner)
    print(options.out)


if __name__ == "__main__":
    main()
