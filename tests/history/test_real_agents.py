"""Two real agents each write a file, and the user commits both with lines of their own."""

from tests.rigs.agent_rig.runner import run_agent
from tests.support.real_agents import set_up

RETRY, RETRY_LINE = "Retry failed payments three times", "payment_retries = 3\n"
CACHE, CACHE_LINE = "Cache the price list for an hour", "price_cache_seconds = 3600\n"
BECAUSE = "I added retries because the gateway drops one call in fifty."


def test_each_line_goes_to_its_agent(sandbox):
    repo = sandbox.repo()
    options = set_up(sandbox, repo, ["claude", "codex"])
    sandbox.cli("stop")
    runs = [("claude", RETRY, RETRY_LINE, BECAUSE), ("codex", CACHE, CACHE_LINE, "Done.")]
    for name, request, line, reply in runs:
        script = [{"write": f"{name}.py", "content": line}, {"text": reply}]
        done = run_agent(name, sandbox.home, repo, request, script, **options)
        assert done.returncode == 0, done.stderr
        with (repo / f"{name}.py").open("a") as file:
            file.write("written_by_hand = True\n")
    sandbox.git(repo, "add", ".")
    sandbox.git(repo, "commit", "-qm", "All of it")

    def told(place):
        answer = sandbox.json("why", place, cwd=repo)
        assert answer["candidates"] == []
        return [(each["agent"], each["request"], each["reason"]) for each in answer["entries"]]

    assert told("claude.py:1") == [("claude-code", RETRY, BECAUSE)]
    assert told("codex.py:1") == [("codex", CACHE, None)]
    assert told("claude.py:2") == told("codex.py:2") == []
