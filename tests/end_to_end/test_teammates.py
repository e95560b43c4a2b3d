"""Real agents, in two homes, with one team server."""

import json
import shlex

import pytest

from tests.rigs.agent_rig.runner import prepare_home, run_agent
from tests.support.agents import HookPlayer
from tests.support.sandbox import BIN
from tests.support.tools import need


def play(team, person, agent, prompt, script, args=None):
    """The rig's network is its own, so the team's server is started inside it."""
    prepare_home(agent, person.home, person.checkout, record=False)
    person.cli("setup", "--yes", "--no-service", "--no-app", "--agent", agent)
    for box in (person, team.server):
        box.stop_server()
    folder = team.server.folder
    serve = shlex.join(
        ["ai-memory", "--data-dir", str(folder.root), "serve", "--bind", f"127.0.0.1:{team.port}"]
    )
    ready = shlex.quote(str(folder.run / "server.json"))
    before = f"rm -f {ready}; {serve} & until test -e {ready}; do sleep 0.1; done"
    env = {name: value for name, value in person.env.items() if "_MINUTES" in name}
    options = {"npm_prefix": need("agents"), "path": [BIN, need("node")], "env": env, "linger": 2}
    result = run_agent(
        agent, person.home, person.checkout, prompt, script, before=before, args=args, **options
    )
    assert result.returncode == 0, result.stderr
    return result


@pytest.mark.thorough
def test_claude_code_shares_a_handoff_and_a_teammates_codex_continues(team):
    need("agents")
    team.serve()
    ann, ben = team.join("ann"), team.join("ben")
    HookPlayer(ann, ann.checkout).work("Keep the zanzibar plan quiet", "a.py").end()
    ann.cli("hook-drain")
    note = {"summary": "The adder subtracts", "next_steps": ["Change the sign"], "shared": True}
    (ann.checkout / "check.py").write_text("import calc\nassert calc.add(2, 3) == 5\n")
    script = [
        {"shell": "python3 check.py"},
        {"mcp": "memory_handoff_begin", "input": note, "server": "ai-memory"},
    ]
    play(team, ann, "claude", "Mend the adder", script, ["--allowedTools=Bash,mcp__ai-memory"])

    result = play(team, ben, "codex", "Carry on", [{"text": "I see."}])
    for part in ("ann's Claude Code", "Mend the adder", "AssertionError", "Change the sign"):
        assert result.model_saw(part), part
    assert "zanzibar" not in json.dumps(result.requests)
