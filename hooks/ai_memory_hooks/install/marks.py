"""Tell our entries from the Rust tool's, and both from everyone else's."""

import re

from ai_memory_hooks.install.shells import decoded

# In the first lines of each file that is wholly ours.
FILE_MARK = "Written by ai-memory setup"

_OURS = re.compile(
    r"from ai_memory_hooks\.(hook|bridge) import main"
    r"|ai-memory-hook-[\w-]+\.(sh|ps1)"
    r"|ai-memory(\.exe)?['\"]? (hook --agent \S+ --event|mcp-bridge --agent \S+ --data-dir) "
)
_RUST = re.compile(
    r"ai-memory(\.exe)?['\"]? (--data-dir .+ )?hook --event "
    r"|AI_MEMORY_HOOK_URL"
    r"|ai-memory[/\\]hooks[/\\][\w-]+[/\\][\w-]+\.(sh|ps1)"
)

Command = str | list[str]


def command_in(entry: object) -> Command | None:
    """What an entry runs: a command line, or arguments that need no shell."""
    if not isinstance(entry, dict):
        return None
    if "action" in entry:
        return command_in(entry["action"])
    command = entry.get("command") or entry.get("bash") or entry.get("powershell")
    program = entry.get("exec") or command
    if isinstance(program, str) and isinstance(entry.get("args"), list):
        return [program, *map(str, entry["args"])]
    if isinstance(command, list):
        return [*map(str, command)]
    return command if isinstance(command, str) else None


def readable(command: Command | None) -> str:
    return decoded(" ".join(command) if isinstance(command, list) else command or "")


def is_ours(entry: object) -> bool:
    return _OURS.search(readable(command_in(entry))) is not None


def is_rust_hook(entry: object) -> bool:
    return not is_ours(entry) and _RUST.search(readable(command_in(entry))) is not None
