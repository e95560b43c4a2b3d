import pytest

from ai_memory.workstreams.launch import agent_to_run, arguments_for, chooses_session, opens_session


@pytest.mark.parametrize(
    ("program", "given", "session", "expected"),
    [
        ("claude", "-p hi", "ID", "--resume ID -p hi"),
        ("claude", "-p hi", None, "-p hi"),
        ("copilot", "", "ID", "--resume ID"),
        ("codex", "-m x", None, "--no-daemon -m x"),
        ("codex", "hi", "ID", "resume ID --no-daemon hi"),
        ("codex", "--no-daemon", None, "--no-daemon"),
        ("codex", "resume --last", None, "resume --last --no-daemon"),
        ("codex", "exec -s read-only hi", "ID", "exec -s read-only hi resume ID"),
        ("codex", "exec -- -hi", "ID", "exec resume ID -- -hi"),
        ("opencode", "run hi", "ID", "run hi --session ID"),
        ("pi", "", "ID", "--session ID"),
    ],
)
def test_our_arguments_go_where_the_agent_takes_them(program, given, session, expected):
    assert arguments_for(agent_to_run(program), given.split(), session) == expected.split()


def test_the_users_own_choice_of_session_and_utilities_are_recognised():
    claude, codex = agent_to_run("claude"), agent_to_run("codex")
    assert chooses_session(claude, ["--resume=x"]) and chooses_session(claude, ["-c"])
    assert not chooses_session(codex, ["-c", "model=x"])
    assert not chooses_session(claude, ["--", "--resume"])
    assert not opens_session(claude, ["mcp", "list"]) and not opens_session(codex, ["exec", "-h"])
    assert opens_session(claude, ["-p", "mcp"])
