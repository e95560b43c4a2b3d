"""Real agents, on work that is messier than one task in one session."""

import json

import pytest

from tests.rigs.agent_rig.agents import AGENTS
from tests.rigs.agent_rig.model import offers_tools
from tests.rigs.agent_rig.runner import MARKER, make_demo_project, run_agent
from tests.support.agents import section
from tests.support.real_agents import first_request, set_up
from tests.support.thorough import thorough

DIAGNOSIS = "The cache key leaves out the locale."
KILL = {"signal": "KILL", "when_exists": "now"}
COMMIT = "git add -A && git -c user.name=Test -c user.email=test@example.invalid commit -qm"


@pytest.fixture
def project(sandbox):
    make_demo_project(folder := sandbox.root / "project")
    (folder / ".gitignore").write_text("__pycache__/\n")
    sandbox.git(folder, "add", "-A")
    sandbox.git(folder, "commit", "-qm", "Start")
    return folder


@pytest.fixture
def connected(sandbox, project):
    """Each run has its own network and processes, so no server is ever running beforehand."""

    def connect(*names):
        options = set_up(sandbox, project, names) | {"record": False}
        return lambda agent, prompt, script, **more: run_agent(
            agent, sandbox.home, project, prompt, script, **options, **more
        )

    return connect


def hang_once_written(text):
    """A command that asks for the kill when the agent has written these words down."""
    # The brackets keep the pattern from matching the command itself, which is written down too.
    pattern = f"[{text[0]}]{text[1:]}"
    is_written = f"grep -rqs --exclude-dir={MARKER} '{pattern}' ~"
    return f"until {is_written}; do sleep 0.2; done; touch now; tail -f /dev/null"


def entered(text):
    """Enter is pressed only once the agent shows the text, or it would be part of a paste."""
    return [("key", text), ("wait", text), ("key", "Enter")]


def greeting_in(result):
    """The last that the model was sent, since a resumed session still has its earlier ones."""
    body = next(each["body"] for each in result.requests if offers_tools(each["body"]))
    told = json.dumps(body).rpartition(" begins ===")[2].partition("=== ai-memory history")[0]
    return json.loads(f'"{told}"')


@pytest.mark.parametrize(
    "first",
    [
        "claude",
        *(thorough(name) for name in ("codex", "gemini", "qwen", "copilot", "opencode", "pi")),
    ],
)
def test_a_diagnosis_from_the_middle_of_a_turn_outlives_a_kill(connected, first):
    second = "claude" if first == "codex" else "codex"
    play = connected(first, second)
    edit = {"edit": "calc.py", "old": "    return a - b", "new": "    return a * b"}
    # Gemini CLI writes a message down only after its tool call has ended.
    last_written = DIAGNOSIS if first == "gemini" else "clear the old entries"
    script = [
        {"read": "calc.py"},
        edit | {"say": DIAGNOSIS},
        {"shell": hang_once_written(last_written), "say": "Next I will clear the old entries."},
    ]
    killed = play(first, "Why is the menu always in French?", script, interrupt=KILL)
    assert killed.returncode == -9, killed.stderr
    told = greeting_in(play(second, "Carry on", [{"text": "I see."}]))
    assert DIAGNOSIS in section(told, "The agent's latest words")
    assert last_written in told, told


def test_claude_designs_codex_builds_and_claude_hears_of_it(connected):
    play = connected("claude", "codex")
    again = ["--allowedTools=Bash,Edit,Write,Read", "--permission-mode=default", "--continue"]
    options = "Signed cookies, or a table in Postgres. Which do you prefer?"
    play("claude", "How should we store login sessions?", [{"text": options}])
    design = "The design: one row each in store.py, with a sliding expiry of 30 days."
    play("claude", "Postgres", [{"text": design}], args=again)
    play("claude", "I'll get Codex to build it", [{"text": "Sounds good."}], args=again)

    build = [
        {"write": "store.py", "content": "DAYS = 30\n"},
        {"shell": f"{COMMIT} 'Store sessions in Postgres'"},
        {"text": "It is built."},
    ]
    told = greeting_in(play("codex", "Build the design, and never log a session id", build))
    for part in (
        "Unfinished",
        "store login sessions?",
        "Postgres (to the agent's",
        "sliding expiry",
    ):
        assert part in told

    resumed = play("claude", "Where are we?", [{"text": "Codex built it."}], args=again)
    assert design in first_request(resumed)
    told = greeting_in(resumed)
    for part in ("Codex", "never log a session id", "Store sessions in Postgres", "`store.py`"):
        assert part in told
    later = play("claude", "Thanks", [{"text": "Welcome."}], args=again)
    assert first_request(later).count("Since this session last ran") == 1


def test_five_tasks_in_a_row_on_two_branches_each_have_their_own_handoff(connected):
    play = connected("claude", "codex")
    tasks = ["Add login", "Cache the prices", "Translate the menu", "Log errors", "Trim images"]
    greetings = []
    for number, task in enumerate(tasks):
        script = [
            *([{"shell": "git switch -qc second"}] if number == 2 else []),
            {"plan": [[f"Document part {number}", "pending"]]},
            {"write": f"part{number}.py", "content": "x = 1\n"},
            {"shell": "pytest -q part*.py; true"},
            {"shell": f"{COMMIT} 'Step {number}'"},
            {"plan": [[f"Document part {number}", "completed"]]},
            {"text": "That is done."},
        ]
        greetings.append(play(("claude", "codex")[number % 2], task, script))
    greetings.append(play("codex", "What now?", [{"text": "Nothing."}]))
    for number, told in enumerate(map(greeting_in, greetings[1:])):
        assert [task for task in tasks if task in told] == [tasks[number]], told
        assert f"Changed: `part{number}.py`\n" in told and f"Step {number}" in told


def test_what_is_typed_to_pi_during_a_slow_command_is_kept(connected):
    play = connected("pi", "codex")
    keys = [
        ("wait", "sleep 600"),
        *entered("Leave the tests alone"),
        # pi shows this after its extensions have dealt with the message.
        ("wait", "Steering: Leave the tests alone"),
        ("signal", "KILL"),
    ]
    # pi draws its editor before it listens, and drops what is entered in between.
    args = [*AGENTS["pi"].flags, "Mend the adder"]
    stuck = play("pi", "", [{"shell": "sleep 600"}], keys=keys, args=args)
    assert stuck.returncode == 0, stuck.stdout
    task = section(greeting_in(play("codex", "Carry on", [{"text": "I see."}])), "Current task")
    assert "Mend the adder" in task and "Leave the tests alone" in task


def test_a_call_that_the_user_refuses_in_claude_code_is_kept_with_the_reason(connected):
    play = connected("claude", "codex")
    keys = [
        ("wait", "Do you want to proceed"),
        ("sleep", 1),  # Nothing on the screen tells when the dialog begins to take keys.
        ("key", "Up"),
        ("wait", r"❯ \d\. No"),
        ("key", "Tab"),
        ("wait", "No, and tell Claude"),
        *entered("don't check this in"),
        ("wait", "I will leave it"),
        # Leaving makes it write out its transcript.
        *entered("/exit"),
        ("exit", ""),
    ]
    script = [{"shell": "git add -A"}, {"text": "I will leave it out."}]
    args = ["--permission-mode=default", "Write the design down"]
    asked = play("claude", "", script, keys=keys, args=args)
    assert asked.returncode == 0, asked.stdout
    told = greeting_in(play("codex", "Carry on", [{"text": "I see."}]))
    assert "- Refused `git add -A`: don't check this in" in told
