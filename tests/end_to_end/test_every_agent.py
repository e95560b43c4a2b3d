"""Seven real agents in a ring, after one plain `setup`: each takes a handoff and leaves one."""

import json

from tests.rigs.agent_rig.runner import prepare_home, run_agent
from tests.support.sandbox import BIN
from tests.support.tools import need

# The rig's name for each agent, and ours.
RING = {
    "pi": "pi",
    "claude": "claude-code",
    "opencode": "open-code",
    "codex": "codex",
    "copilot": "copilot-cli",
    "gemini": "gemini-cli",
    "qwen": "qwen-code",
}


def test_each_agent_receives_a_handoff_and_leaves_one(sandbox):
    repo = sandbox.repo()
    (repo / "check.sh").write_text(
        'echo "AssertionError: $1 left 缓存 broken"\nsleep 0.2\nexit 3\n'
    )
    for name in RING:
        prepare_home(name, sandbox.home, repo, record=False)
    sandbox.cli("setup", "--yes", "--no-service", "--no-app")
    ours = ("AI_MEMORY_HOOK", "AI_MEMORY_BIND", "PYTHON_KEYRING")
    options = {
        "npm_prefix": need("agents"),
        "path": [need("node"), BIN],
        "env": {name: value for name, value in sandbox.env.items() if name.startswith(ours)},
    }

    previous = None
    for name in [*RING, "pi"]:
        script = [{"shell": f"sh check.sh {name}"}, {"text": f"Last words of {name}."}]
        if previous:
            # Running the failing command again is what takes a handoff up.
            script.insert(0, {"shell": f"sh check.sh {previous}"})
        result = run_agent(name, sandbox.home, repo, f"The goal of {name}", script, **options)
        assert result.returncode == 0, result.stderr
        bodies = [request["body"] or {} for request in result.requests]
        first = json.dumps(next(b for b in bodies if "check.sh" in str(b) or b is bodies[-1]))
        if previous:
            told = [
                f"The goal of {previous}",
                f"sh check.sh {previous}",
                json.dumps(f"AssertionError: {previous} left 缓存 broken")[1:-1],
                f"Last words of {previous}.",
            ]
            assert [text for text in told if text not in first] == [], name
        assert result.model_saw("ai-memory"), name
        previous = name
