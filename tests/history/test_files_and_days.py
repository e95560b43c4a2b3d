"""`why FILE` and `log`, and what they must not show."""

import json
import shutil

import pytest

from ai_memory.history import past_sessions
from tests.support.agents import HookPlayer, Player
from tests.support.sandbox import NO_SERVER
from tests.support.served import answer_in, rpc
from tests.support.transcripts import ClaudeTranscript

RETRY, RETRY_LINE = "Retry failed payments three times", "payment_retries = 3"
CACHE, CACHE_LINE = "Cache the price list for an hour", "price_cache_seconds = 3600"
BECAUSE = "The gateway drops one call in fifty, so one try loses orders."


def tasks_in(sessions):
    return [task for session in sessions for task in session["tasks"]]


def test_a_files_history_is_in_order_and_gives_reasons(sandbox, repo):
    for days_ago, request in [(3, CACHE), (20, RETRY), (10, "Round totals to whole cents")]:
        old = ClaudeTranscript(sandbox.home, repo, f"old-{days_ago}", days_ago)
        old.prompt("What does this repository do?").reply("It is a shop, with a small calculator.")
        old.prompt(request).tool("Edit", file_path=str(repo / "calc.py"))
        old.reply(f"## Summary\n\nAll tests pass.\n\nI changed calc.py because of bug {days_ago}.")
    ClaudeTranscript(sandbox.home, repo, "other", 1).prompt("Explain calc.py").reply()
    sandbox.cli("bootstrap", "--exclude-git", cwd=repo)

    entries = sandbox.json("why", "calc.py", cwd=repo)["entries"]
    assert [each["request"] for each in entries] == [CACHE, "Round totals to whole cents", RETRY]
    reasons = [f"I changed calc.py because of bug {number}." for number in (3, 10, 20)]
    assert [each["reason"] for each in entries] == reasons
    told = sandbox.cli("why", "calc.py", "-n", "1", cwd=repo).stdout
    assert CACHE in told and reasons[0] in told and entries[0]["page"] in told
    assert RETRY not in told and "There are older changes" in told

    def logged(*options):
        return [each["session_id"] for each in sandbox.json("log", *options, cwd=repo)["sessions"]]

    assert logged() == ["other", "old-3", "old-10", "old-20"]
    assert logged("--since", "7d") == ["other", "old-3"]
    assert logged("--file", "calc.py", "--until", "7d") == ["old-10", "old-20"]
    told = sandbox.cli("log", cwd=repo).stdout
    days = [line.split()[1] for line in told.splitlines() if line[:1].isalpha()]
    assert len(days) == 4 and days == sorted(days, reverse=True)


def test_the_user_commits_after_a_session_that_no_server_saw(sandbox, repo):
    (repo / "sub folder").mkdir()
    agent = HookPlayer(sandbox, repo, env=NO_SERVER)
    agent.start()
    agent.turn(RETRY, "sub folder/-größe.py", reply=BECAUSE)
    agent.end()
    sandbox.git(repo, "add", ".")
    sandbox.git(repo, "commit", "-qm", "wip")
    head = sandbox.git(repo, "rev-parse", "HEAD").strip()

    def entries(place, cwd):
        return json.loads(sandbox.cli("why", "--json", "--", place, cwd=cwd).stdout)["entries"]

    [entry] = entries("-größe.py:1", repo / "sub folder")
    assert (entry["request"], entry["reason"], entry["commit"]) == (RETRY, BECAUSE, head)
    assert entries(f"{repo}/sub folder/-größe.py:1:7", sandbox.root) == [entry]
    told = sandbox.cli("why", "../calc.py:1", cwd=repo / "sub folder").stdout
    assert "does not know" in told and "From git alone" in told and RETRY not in told
    [task] = tasks_in(sandbox.json("log", cwd=repo)["sessions"])
    assert task["commits"] == [{"hash": head, "subject": "wip"}]

    sandbox.stop_server()
    shutil.rmtree(sandbox.folder.root / "index")
    assert entries("sub folder/-größe.py:1", repo) == [entry]


def test_the_log_follows_a_squash(shop):
    shop.session(RETRY, 3, RETRY_LINE, "Retry payments", reply=BECAUSE)
    shop.session(CACHE, 1, CACHE_LINE, "Cache prices", file="prices.py")
    shop.git("reset", "--soft", "HEAD~2")
    squash = {"hash": shop.commit("Both"), "subject": "Both"}
    newer, older = tasks_in(shop.log())
    assert (newer["request"], newer["files"], newer["commits"]) == (CACHE, ["prices.py"], [squash])
    assert (older["request"], older["result"], older["commits"]) == (RETRY, BECAUSE, [squash])
    assert [task["request"] for task in tasks_in(shop.log(file="app.py"))] == [RETRY]


def test_a_bare_yes_comes_with_what_it_answered(shop):
    offer = "Payments fail now and then. Shall I retry them three times?"
    agent = shop.agent()
    agent.turn("Rename the price module", "prices.py", reply=offer)
    agent.prompt("yes")
    shop.edit(agent, 3, RETRY_LINE)
    [entry] = shop.why(3)["entries"]
    assert (entry["request"], entry["in_reply_to"]) == ("yes", offer)


def test_the_agents_words_on_another_file_are_no_reason(shop):
    reply = "I changed prices.py because lookups were slow.\n\nIn app.py, payments are retried."
    shop.agent().turn("Mend what you find", "prices.py", "app.py", reply=reply)
    assert shop.why()["entries"][0]["reason"] == "In app.py, payments are retried."


def test_a_list_of_where_to_look_is_no_reason(shop):
    pointer = "See [src/shop/app.py](/src/shop/app.py) and `tests/shop/test_app.py`."
    shop.agent().turn(RETRY, "app.py", reply=f"Payments are now tried three times.\n\n{pointer}")
    assert shop.why()["entries"][0]["reason"] == "Payments are now tried three times."


def test_a_reverted_edit_is_not_in_the_history(shop):
    agent = shop.agent()
    agent.prompt(RETRY)
    shop.edit(agent, 3, RETRY_LINE)
    agent.run("git checkout app.py", shop.git("checkout", "-q", "app.py"))
    agent.reply()
    assert shop.why()["unknown"] == "No recorded session changed this file."


def test_a_folder_with_no_git(api, sandbox):
    folder = sandbox.root / "notes"
    folder.mkdir()
    Player(api.engine, folder).turn(RETRY, "deep/plan.txt")
    answer = api.get("/api/why", params={"cwd": str(folder), "file": "deep/plan.txt", "line": 1})
    assert [each["request"] for each in answer.json()["entries"]] == [RETRY]


@pytest.mark.parametrize(
    ("route", "params", "status", "cause"),
    [
        ("why", {"file": "nope.py"}, 404, "no file nope.py"),
        ("why", {"file": "no/such.py", "line": 1}, 404, "no file no/such.py"),
        ("why", {"file": "app.py", "line": 21}, 400, "has 20 lines"),
        ("why", {"file": "app.py", "line": 0}, 400, "no line 0"),
        ("why", {"file": "."}, 400, "is a folder"),
        ("why", {"file": "a\0b"}, 400, "not a file's path"),
        ("why", {"file": "x" * 300}, 404, "no file xxx"),
        ("log", {"file": "nope.py"}, 404, "no file nope.py"),
        ("log", {"since": "soon"}, 400, "'soon' is not a day"),
    ],
)
def test_bad_input_is_refused_with_its_cause(shop, route, params, status, cause):
    answer = shop.ask(route, **params)
    assert (answer.status_code, cause in answer.json()["problem"]) == (status, True)


def test_a_deleted_file_keeps_its_history(shop):
    shop.session(RETRY, 3, RETRY_LINE, "Retry payments")
    shop.git("rm", "-q", "app.py")
    shop.commit("Remove it")
    assert shop.requests() == [RETRY]


def test_a_purged_session_does_not_show(sandbox, repo):
    agent = HookPlayer(sandbox, repo)
    agent.start()
    agent.turn(RETRY, "calc.py")
    agent.end()
    assert sandbox.json("why", "calc.py:3", cwd=repo)["entries"]
    sandbox.cli("purge", "session", agent.session_id, "--yes", cwd=repo)
    for command in (["why", "calc.py:3"], ["why", "calc.py"], ["log"]):
        assert RETRY not in sandbox.cli(*command, "--json", cwd=repo).stdout


def test_a_file_that_is_ignored_since_does_not_show(shop):
    shop.agent().turn(RETRY, "app.py", "secrets/keys.py")
    assert shop.requests(file="secrets/keys.py") == [RETRY]
    shop.write(".ai-memory.toml", '[capture]\nignore_paths = ["secrets/**"]\n')
    answer = shop.why(1, "secrets/keys.py")
    assert (answer["entries"], "out of memory" in answer["unknown"]) == ([], True)
    assert shop.requests(file="secrets/keys.py") == shop.log(file="secrets/keys.py") == []
    assert [task["files"] for task in tasks_in(shop.log())] == [["app.py"]]


def test_the_tools(shop):
    commit = shop.session(RETRY, 3, RETRY_LINE, f"Retry payments\n\n{BECAUSE}")

    def call(name, **arguments):
        request = rpc("tools/call", name=name, arguments=arguments)
        answer = shop.api.post("/mcp", params={"cwd": str(shop.root)}, json=request)
        return answer_in(answer.json()["result"])

    for arguments in ({"file": "app.py", "line": 3}, {"file": "app.py:3"}, {"file": "app.py"}):
        [entry] = call("memory_why", **arguments)["entries"]
        assert (entry["request"], entry["reason"], entry["commit"]) == (RETRY, BECAUSE, commit)
    assert call("memory_why", file="app.py", line=1)["entries"] == []
    assert [task["title"] for task in tasks_in(call("memory_log", since="7d")["sessions"])] == [
        RETRY
    ]


def test_a_line_reads_no_journal_twice_and_none_of_other_files(shop, monkeypatch):
    shop.session(RETRY, 3, RETRY_LINE, "Retry payments")
    for number in range(30):
        Player(shop.api.engine, shop.root).turn(f"Write note {number}", f"{number}.txt")
    read = []
    real = past_sessions.SessionEdits
    monkeypatch.setattr(past_sessions, "SessionEdits", lambda each: read.append(1) or real(each))
    assert shop.requests(3) == shop.requests(3) == [RETRY]
    assert len(read) == 1


def test_a_routed_repository_shows_each_member_their_own_sessions(team):
    team.serve()
    ana, ben = team.join("ana"), team.join("ben")
    for person, request in [(ana, RETRY), (ben, CACHE)]:
        agent = HookPlayer(person, person.checkout)
        agent.start()
        agent.turn(request, "calc.py")
        agent.end()
        person.cli("hook-drain")

    def call(arguments):
        given = json.dumps(arguments)
        return ana.cli("call", "memory_why", given, cwd=ana.checkout, check=False)

    [entry] = ana.json("why", "calc.py:3", cwd=ana.checkout)["entries"]
    assert (entry["request"], entry["page"]) == (RETRY, None)
    tasks = tasks_in(ben.json("log", cwd=ben.checkout)["sessions"])
    assert [task["request"] for task in tasks] == [CACHE]
    # Tools are answered by the team server, which has the sessions and not the checkout.
    told = call({"file": "calc.py"}).stdout
    assert RETRY in told and CACHE not in told
    refused = call({"file": "calc.py", "line": 3})
    assert "does not have your checkout" in refused.stdout + refused.stderr
