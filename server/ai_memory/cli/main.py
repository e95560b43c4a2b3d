"""The `ai-memory` program."""

import gc
import sys


def main() -> None:
    arguments = sys.argv[1:]
    # These two run inside agents, where Typer is too slow and its exit code 2 does harm.
    position = _command_position(arguments)
    command = arguments[position : position + 1]
    others = arguments[:position] + arguments[position + 1 :]
    if command == ["hook"] and "--help" not in others:
        from ai_memory_hooks import hook

        sys.exit(hook.main(others))
    if command == ["mcp-bridge"] and "--help" not in others:
        from ai_memory_hooks import bridge

        sys.exit(bridge.main(others))

    # What imports make lives until the exit. Searching it for garbage, on the way in and again on
    # the way out, is a good part of a short command's time.
    gc.disable()
    from ai_memory.cli.root import run

    gc.freeze()
    gc.enable()
    run(arguments)


def _command_position(arguments: list[str]) -> int:
    position = 0
    while position < len(arguments) and arguments[position].startswith("--"):
        position += 2 if arguments[position] in ("--data-dir", "--config") else 1
    return position
