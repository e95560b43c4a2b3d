"""The real Claude Code, Codex and Gemini CLI hand work to each other through the product."""

import pytest

from tests.rigs.agent_rig.runner import make_demo_project, prepare_home, run_agent
from tests.support.real_agents import first_request
from tests.support.sandbox import BIN
from tests.support.thorough import thorough
from tests.support.tools import need

GOAL = "Fix the failing test in calc.py"
WHAT_THE_NEXT_AGENT_NEEDS = (GOAL, "`pytest -q`", "assert -1 == 5", "Changed: `calc.py`")
HALF_THE_JOB = [
    {"shell": "pytest -q"},
    {"read": "calc.py"},
    {"edit": "calc.py", "old": "    return a - b", "new": "    return a * b"},
]


@pytest.fixture
def play(sandbox):
    """Each run has its own network and processes, so no server is ever running beforehand."""
    prefix, node, project = need("agents"), need("node"), sandbox.root / "project"
    make_demo_project(project)
    for agent in ("claude", "codex", "gemini"):
        prepare_home(agent, sandbox.home, project, record=False)
    chosen = [word for agent in ("claude", "codex", "gemini") for word in ("--agent", agent)]
    sandbox.cli("setup", "--yes", "--no-service", "--no-app", *chosen)
    sandbox.stop_server()
    patience = {name: value for name, value in sandbox.env.items() if "_MINUTES" in name}

    def run(agent, prompt, script, **options):
        common = {"npm_prefix": prefix, "path": [BIN, node], "record": False, "env": patience}
        return run_agent(agent, sandbox.home, project, prompt, script, **common, **options)

    return run


def missing_from_first_request(result, *more):
    sent = first_request(result)
    return [part for part in (*WHAT_THE_NEXT_AGENT_NEEDS, *more) if part not in sent]


@pytest.mark.parametrize(
    ("first", "second"),
    [("claude", "codex"), thorough("codex", "gemini"), thorough("gemini", "claude")],
)
def test_the_next_agent_continues_after_a_kill(sandbox, play, first, second):
    kill = {"signal": "KILL", "when_exists": "../now"}
    killed = play(
        first, GOAL, [*HALF_THE_JOB, {"shell": "touch ../now; tail -f /dev/null"}], interrupt=kill
    )
    assert killed.returncode == -9, killed.stderr
    fix = {"edit": "calc.py", "old": "    return a * b", "new": "    return a + b"}
    script = [{"read": "calc.py"}, fix, {"shell": "pytest -q"}, {"text": "Fixed."}]
    result = play(second, "Carry on", script)
    assert missing_from_first_request(result, "It was killed", "exit 1") == []
    newer, older = sandbox.json("handoffs", "--all", cwd=sandbox.root / "project")["handoffs"]
    assert (older["state"], older["closed_by"]) == ("closed", "take-up")
    assert older["claimed_by"].startswith(second)
    assert (newer["title"], newer["reasons"]) == (GOAL, ["uncommitted-edits"])


@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), thorough("gemini", "claude")])
def test_the_next_agent_continues_after_an_api_error_in_an_open_terminal(play, first, second):
    ready = {"claude": "❯", "gemini": "Type your message"}[first]
    keys = [
        ("wait", ready),
        ("sleep", 1),
        ("type", GOAL),
        ("wait", "Scripted failure"),
        ("sleep", 2),
    ]
    stuck = play(first, "", [*HALF_THE_JOB, *[{"error": 400}] * 20], keys=keys)
    assert stuck.returncode == 0, stuck.stdout
    result = play(second, "Carry on", [{"text": "I see."}])
    reported = ["stopped on an API error"] if first == "claude" else []
    assert missing_from_first_request(result, *reported) == []
